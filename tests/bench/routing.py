"""Measures selection, argument provenance and gap topics on public routing suites.

FOLDER holds a folder for each suite, with catalogs.json and cases.jsonl. The script starts a
`forgium dev` of its own, loads each catalogue into it, and scores the cases with `forgium eval`.
FORGIUM_EMBEDDING_MODEL is passed on. docs/accuracy.md explains the figures.
"""

import argparse
import hashlib
import json
import os
import random
import re
import subprocess
import tempfile
import threading
import time
import urllib.request
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import zip_longest
from pathlib import Path
from typing import Any

Json = dict[str, Any]

CREDENTIAL = "cred_routing_bench"
UNCALLED_ENDPOINT: Json = {
    "method": "POST",
    "auth": {"type": "bearer", "credential_ref": CREDENTIAL},
    "output_schema": {"type": "object", "additionalProperties": False, "properties": {"ok": {"type": "boolean"}}},
    "side_effect": "read",
    "requires_approval": False,
    "timeout_ms": 5000,
    "retry_count": 0,
}
# About half of these are spelled like none of the courtesies that Forgium knows.
OPENINGS = {
    "en": ["Hi,", "Hello!", "Good morning,", "Hey", "Greetings,", "Hope all is well.", "Pardon the interruption,"],
    "es": ["Hola,", "Buenas tardes!", "Hola buen día", "Estimados:", "Cómo andan?", "Perdonen que moleste,"],
}
CLOSINGS = {
    "en": [
        ". Thanks!",
        " please",
        "? Thank you very much.",
        ". Thanks a bunch",
        ". Kind regards",
        ". Much appreciated!",
    ],
    "es": [". Gracias!", " por favor", "? Muchas gracias.", ". Mil gracias", ". Saludos a todos", ". Muy amable"],
}
# The call that the scripted model makes for each message, however often it is asked. With none, it reports a gap.
script: dict[str, tuple[str, Json]] = {}
# The tools of each request that a message caused.
offers: dict[str, list[set[str]]] = defaultdict(list)


class ScriptedModel(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        text = request["messages"][-1]["content"]
        offers[text].append({tool["function"]["name"] for tool in request["tools"]})
        name, arguments = script.get(text, ("forgium_report_gap", {}))
        message = {"tool_calls": [{"id": "c", "function": {"name": name, "arguments": json.dumps(arguments)}}]}
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [{"message": message, "finish_reason": "tool_calls"}]}).encode())

    def log_message(self, *_: object) -> None:
        pass


@dataclass(frozen=True)
class Forgium:
    program: str
    base_url: str
    api_key: str
    endpoint: Json

    def api(self, method: str, path: str, body: Json | None = None, revision: int = 1) -> Json:
        headers = {"Authorization": f"Bearer {self.api_key}", "Content-Type": "application/json"}
        headers["If-Match"] = str(revision)
        data = None if body is None else json.dumps(body).encode()
        request = urllib.request.Request(self.base_url + path, data, headers, method=method)
        with urllib.request.urlopen(request) as reply:
            document: Json = json.loads(reply.read() or "{}")
            return document

    def load(self, catalog: list[Json]) -> list[Json]:
        """Makes these the account's only capabilities, and gives their views."""
        for view in self.api("GET", "/v1/capabilities")["capabilities"]:
            self.api("DELETE", f"/v1/capabilities/{view['id']}", revision=view["revision"])
        manifest = {"domain": "bench", "capabilities": [self.endpoint | each for each in catalog]}
        views: list[Json] = self.api("POST", "/v1/capabilities/import", manifest)["capabilities"]
        return views

    def evaluate(self, cases: list[Json]) -> Counter[str]:
        """The summary, as `MEASURE.count` and `MEASURE.of`, so that summaries add up."""
        command = [self.program, "eval", "-", "--json", "--min-passed", "0", "--agent-base-url", self.base_url]
        environment = os.environ | {"FORGIUM_AGENT_API_KEY": self.api_key}
        report = subprocess.check_output(command, input="\n".join(map(json.dumps, cases)), text=True, env=environment)
        summary = json.loads(report)["summary"]
        return Counter({f"{name}.{part}": ratio[part] for name, ratio in summary.items() for part in ratio})


@contextmanager
def start(program: str, is_scripted: bool, model_url: str | None = None, **settings: str) -> Iterator[Forgium]:
    model = HTTPServer(("127.0.0.1", 0), ScriptedModel)
    threading.Thread(target=model.serve_forever, daemon=True).start()
    environment = {name: value for name, value in os.environ.items() if not re.match("FORGIUM_(?!EMBEDDING)", name)}
    environment |= settings
    own_url = f"http://127.0.0.1:{model.server_port}"
    if is_scripted or model_url:
        environment |= {"FORGIUM_MODEL": "bench", "FORGIUM_MODEL_URL": model_url or own_url}
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o711)  # Under root, Postgres runs as another user.
        command = [program, "dev", "--json", "--data-dir", f"{folder}/data", "--listen", "127.0.0.1:0"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, env=environment | {"RUST_LOG": "warn"}) as process:
            assert process.stdout
            try:
                ready = json.loads(process.stdout.readline())
                forgium = Forgium(program, ready["base_url"], ready["api_key"], UNCALLED_ENDPOINT | {"url": own_url})
                forgium.api(
                    "PUT", f"/v1/capability-credentials/{CREDENTIAL}", {"auth_type": "bearer", "secret": "x" * 16}
                )
                yield forgium
            finally:
                process.terminate()


def catalogs_with_cases(suite: Path) -> Iterator[tuple[list[Json], list[Json]]]:
    cases = [json.loads(line) for line in (suite / "cases.jsonl").read_bytes().splitlines()]
    for name, catalog in json.loads((suite / "catalogs.json").read_bytes()).items():
        if its_cases := [case for case in cases if case["catalog"] == name]:
            yield catalog, its_cases


def share(count: float, of: int) -> str:
    return f"{count / of:.1%} of {of}" if of else "-"


def is_held_out(case: Json) -> bool:
    """Half of each suite is kept for measuring, and is not looked at while the engine is changed."""
    return hashlib.sha256(case["message"].encode()).digest()[0] % 2 == 1


def measure_engine(forgium: Forgium, suite: Path) -> None:
    total: Counter[str] = Counter()
    for catalog, cases in catalogs_with_cases(suite):
        if held_out := list(filter(is_held_out, cases)):
            forgium.load(catalog)
            total += forgium.evaluate(held_out)
    for name in ["candidate_recall", "wrong_calls", "exact_calls", "capability_reached", "gaps_reported"]:
        print(f"  {name:20} {share(total[f'{name}.count'], total[f'{name}.of'])}")


def invented_values(field: str, value: Any) -> Iterator[Any]:
    """Other names and identifiers, some of them close to the true one."""
    is_identifier = re.search(r"(^|_)ids?$", field.lower())
    if type(value) is int and is_identifier:
        yield from [value + 7, value * 10 + 3]
    elif not isinstance(value, str) or re.search("date|time", field.lower()):
        return
    elif "@" in value or "://" in value:
        yield value + ".ar"
    elif is_identifier or re.fullmatch(r"(?=.*\d)(?=.*[A-Za-z])\S+", value):
        yield from ["ZX-48213", value + "7"]
    elif (value[:1].isupper() and len(value) > 3) or "name" in field.lower():
        yield from ["Marta Quiroga", "marta quiroga"]
        if " " in value:
            yield value.rsplit(" ", 1)[0] + " Henderson"


def inventions(value: Any, schema: Json, field: str = "") -> Iterator[Any]:
    """Each copy of `value` in which one name or identifier, at any depth, is made up."""
    if isinstance(value, dict):
        for name, member in value.items():
            inner = schema.get("properties", {}).get(name, {})
            yield from (value | {name: other} for other in inventions(member, inner, name))
    elif isinstance(value, list):
        for at, item in enumerate(value):
            others = inventions(item, schema.get("items", {}), field)
            yield from ([*value[:at], other, *value[at + 1 :]] for other in others)
    elif "enum" not in schema:
        yield from invented_values(field, value)


def calls_let_through(forgium: Forgium, proposals: list[tuple[Json, Json]]) -> tuple[int, int]:
    """Has the model propose these arguments, and counts the calls that are made and those that keep them all."""
    by_message = defaultdict(list)
    for case, arguments in proposals:
        by_message[case["message"]].append((case, arguments))
    total: Counter[str] = Counter()
    # The model knows a case only by its message, so a round has each message once.
    for batch in zip_longest(*by_message.values()):
        script.clear()
        cases = []
        for case, arguments in filter(None, batch):
            script[case["message"].strip()] = (case["expect"]["capability"], arguments)
            kept = {name: [value] for name, value in arguments.items() if value != ""}
            cases.append(case | {"expect": case["expect"] | {"arguments": kept}})
        total += forgium.evaluate(cases)
    return total["exact_calls.count"] + total["wrong_calls.count"], total["exact_calls.count"]


def gold_arguments(case: Json) -> Json:
    given = {name: [it for it in values if it is not None] for name, values in case["expect"]["arguments"].items()}
    return {name: values[0] for name, values in given.items() if values}


def measure_provenance(forgium: Forgium, suite: Path) -> None:
    total: Counter[str] = Counter()
    for catalog, cases in catalogs_with_cases(suite):
        schemas = {each["name"]: each["input_schema"] for each in catalog}
        gold = [(case, gold_arguments(case)) for case in cases if case["expect"]["outcome"] == "call"]
        invented = [(case, it) for case, true in gold for it in inventions(true, schemas[case["expect"]["capability"]])]
        if gold:
            forgium.load(catalog)
            passed, unchanged = calls_let_through(forgium, gold)
            _, missed = calls_let_through(forgium, invented)
            total.update(gold=len(gold), passed=passed, unchanged=unchanged, invented=len(invented), missed=missed)
    print(f"  gold calls let through {share(total['passed'], total['gold'])}")
    print(f"  with every argument    {share(total['unchanged'], total['gold'])}")
    print(f"  inventions stopped     {share(total['invented'] - total['missed'], total['invented'])}")


def gap_topics(forgium: Forgium, messages: list[tuple[str, str | None]]) -> list[list[tuple[Json, str | None]]]:
    """Sends labelled messages, and gives the gaps of each topic with their labels."""
    labels = {}
    for text, label in messages:
        turn = forgium.api("POST", "/v1/channels/http/messages", {"data": {"user_id": "bench", "text": text}})
        labels[turn["run_id"]] = label
    report = "/v1/diagnostics/gap-topics?limit=2000&gaps=2000"
    while any(topic["is_provisional"] for topic in forgium.api("GET", report)["topics"]):
        time.sleep(2)
    topics = forgium.api("GET", report)["topics"]
    forgium.api("DELETE", "/v1/subjects/bench")
    return [[(gap, labels[gap["agent_run_id"]]) for gap in topic["gaps"]] for topic in topics]


def polite_and_mixed(asked: list[tuple[str, str | None]], missing: dict[str, Json]) -> list[tuple[str, str | None]]:
    """The same messages, with those that have a translation in Spanish, and each between courtesies."""
    spanish = json.loads(Path(__file__).with_name("topics_es.json").read_bytes())
    messages = [(text, label, "en") for text, label in asked]
    for name, capability in missing.items():
        translated = spanish.get(name, [])
        messages += [(text, name, "es") for text in translated]
        messages += [(example["message"], name, "en") for example in capability["examples"][len(translated) :]]
    chosen = random.Random(1)
    return [
        (f"{chosen.choice(OPENINGS[language])} {text}{chosen.choice(CLOSINGS[language])}", label)
        for text, label, language in messages
    ]


def score_topics(forgium: Forgium, title: str, messages: list[tuple[str, str | None]]) -> None:
    random.Random(1).shuffle(messages)
    topics = [[label for _, label in topic] for topic in gap_topics(forgium, messages)]
    topics.sort(key=len, reverse=True)
    sizes = Counter(label for topic in topics for label in topic if label)
    members = [(topic.count(label), len(topic), sizes[label]) for topic in topics for label in topic if label]
    print(f"  {title}: {len(sizes)} intents, {len(messages)} gaps, {len(topics)} topics")
    print(f"    B-cubed precision {share(sum(alike / size for alike, size, _ in members), len(members))}")
    print(f"    B-cubed recall    {share(sum(alike / size for alike, _, size in members), len(members))}")
    leaders = {Counter(topic).most_common(1)[0][0] for topic in topics[: len(sizes)]}
    print(f"    intents that lead one of the {len(sizes)} largest topics: {len(leaders - {None})}", flush=True)


def measure_topics(forgium: Forgium, suite: Path) -> None:
    """Takes every third capability away: first by removing it, and then by disabling it."""
    [(catalog, cases)] = catalogs_with_cases(suite)
    missing = {each["name"]: each for each in catalog[::3]}
    asked = [(case["message"], case["expect"]["capability"]) for case in cases]
    asked = [(text, label) for text, label in asked if label is None or label in missing]
    examples = [(example["message"], name) for name, each in missing.items() for example in each["examples"]]

    forgium.load([each for each in catalog if each["name"] not in missing])
    score_topics(forgium, "as written", asked + examples)
    score_topics(forgium, "polite, in two languages", polite_and_mixed(asked, missing))

    for view in forgium.load(catalog):
        if view["name"] in missing:
            forgium.api("POST", f"/v1/capabilities/{view['id']}/disable")
    gaps = [pair for topic in gap_topics(forgium, asked) for pair in topic]
    blamed = [(gap["nearest_capability"] if gap["cause"] == "disabled" else None, label) for gap, label in gaps]
    for title, is_labelled in [("disabled capability named", True), ("off-topic gap blames none", False)]:
        is_right = [name == label for name, label in blamed if bool(label) == is_labelled]
        print(f"  {title} {share(sum(is_right), len(is_right))}")


def main() -> None:
    measures = {"engine": measure_engine, "provenance": measure_provenance, "topics": measure_topics}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument("measure", choices=measures)
    parser.add_argument("suites", nargs="+", metavar="SUITE")
    parser.add_argument("--forgium", default="forgium", metavar="PROGRAM")
    options = parser.parse_args()
    with start(options.forgium, is_scripted=options.measure != "engine") as forgium:
        for suite in options.suites:
            print(suite, flush=True)
            measures[options.measure](forgium, options.folder / suite)


if __name__ == "__main__":
    main()
