"""Measures which calls are sent, whether the right tool is offered, and how well a real model selects.

`corpus` plays the true and false calls of tests/answers, or of tests/calls.
`offers` takes the manifest that `forgium import-openapi` makes of Gitea's API. `selection` takes the
URL of an OpenAI-compatible server, and asks it once through Forgium and once as a plain tool loop
would. docs/accuracy.md explains the figures.
"""

import argparse
import json
import re
import secrets
import threading
import unicodedata
import urllib.request
from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from typing import ClassVar

from clock import on_the_corpus_day
from routing import CREDENTIAL, Forgium, Json, offers, share, start

HERE = Path(__file__).parent
AUTH = {"auth": {"type": "bearer", "credential_ref": CREDENTIAL}}


def lines_of(path: Path) -> list[Json]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def measure_offers(options: argparse.Namespace) -> None:
    """The scripted model reports a gap with no `need`, so the second offer is the next 16 by the message."""
    questions = lines_of(HERE / "gitea.jsonl")
    with start(options.forgium, is_scripted=True) as forgium:
        forgium.load([each | AUTH for each in json.loads(options.manifest.read_bytes())["capabilities"]])
        forgium.evaluate([{"message": it["message"], "expect": {"outcome": "gap"}} for it in questions])
    for title, count in [("in the first offer", 1), ("in either offer", 2)]:
        found = [any(offer & set(it["operations"]) for offer in offers[it["message"]][:count]) for it in questions]
        print(f"  {title:20} {share(sum(found), len(found))}")


def openings(corpus: Path, business: str) -> Iterator[Json]:
    """The first messages that call for a tool. Those that count from a fixed today are left out."""
    for case in lines_of(corpus / "cases.jsonl"):
        if case["catalog"] == business and case["turns"][0].get("call") and not case.get("dated"):
            yield case["turns"][0]


def through_forgium(forgium: Forgium, turns: list[Json]) -> list[Json | None]:
    calls: list[Json | None] = []
    # One at a time, so that a server with one slot does not time the others out.
    for turn in turns:
        cases = [{"message": turn["user"], "expect": {"outcome": "gap"}}]
        actual = forgium.api("POST", "/v1/evaluations", {"cases": cases})["cases"][0]["actual"]
        is_call = actual["outcome"] == "call"
        calls.append({"name": actual["capability"], "arguments": actual["arguments"]} if is_call else None)
    return calls


def in_plain_loop(model_url: str, catalog: list[Json], message: str) -> Json | None:
    def tool(it: Json) -> Json:
        description = f"{it['description']} {it['when_to_use']}"
        function = {"name": it["name"], "description": description, "parameters": it["input_schema"]}
        return {"type": "function", "function": function}

    system = f"You are a helpful assistant. Use the tools to answer. Today is {datetime.now(UTC).date()}."
    messages = [{"role": "system", "content": system}, {"role": "user", "content": message}]
    body = json.dumps({"model": "bench", "messages": messages, "tools": [tool(it) for it in catalog]}).encode()
    request = urllib.request.Request(f"{model_url}/chat/completions", body, {"Content-Type": "application/json"})
    try:
        with urllib.request.urlopen(request) as reply:
            function = json.loads(reply.read())["choices"][0]["message"]["tool_calls"][0]["function"]
        return {"name": function["name"], "arguments": json.loads(function["arguments"])}
    except (KeyError, IndexError, TypeError, ValueError, OSError):
        return None


def verdict(call: Json | None, wanted: Json) -> str:
    """Case, accents and punctuation are ignored, as `forgium eval` ignores them."""

    def plain(arguments: Json) -> Json:
        given = {name: unicodedata.normalize("NFKD", str(it)) for name, it in arguments.items() if it not in (None, "")}
        return {name: re.sub(r"\.0$|[\W_]", "", text).lower() for name, text in given.items()}

    if call is None:
        return "no call"
    if call["name"] != wanted["name"]:
        return "wrong tool"
    return "exact call" if plain(call["arguments"]) == plain(wanted["arguments"]) else "other arguments"


def measure_selection(options: argparse.Namespace) -> None:
    catalogs = json.loads((options.corpus / "catalogs.json").read_bytes())
    total: Counter[str] = Counter()
    with start(options.forgium, is_scripted=False, model_url=options.model_url) as forgium:
        for business in options.businesses:
            catalog, turns = catalogs[business], list(openings(options.corpus, business))[: options.most]
            if options.plain:
                calls = [in_plain_loop(options.model_url, catalog, turn["user"]) for turn in turns]
            else:
                forgium.load([each | forgium.endpoint | {"output_schema": each["output_schema"]} for each in catalog])
                calls = through_forgium(forgium, turns)
            total.update(verdict(call, turn["call"]) for call, turn in zip(calls, turns, strict=True))
    for name in ["exact call", "other arguments", "wrong tool", "no call"]:
        print(f"  {name:20} {share(total[name], total.total())}")


class ModelAndHost(BaseHTTPRequestHandler):
    """Plays one turn of the corpus: its call and its answer as the model, and its result as the host."""

    turn: ClassVar[Json] = {}
    received: ClassVar[list[Json]] = []

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        call, message = self.turn.get("call"), {"content": self.turn["answer"]}
        if call and request.get("tools"):
            message = {"tool_calls": [{"function": {"name": call["name"], "arguments": json.dumps(call["arguments"])}}]}
        reply = {"choices": [{"message": message, "finish_reason": "stop"}]}
        if not self.path.endswith("/completions"):
            self.received.append(request)
            reply = self.turn["result"]
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    def log_message(self, *_: object) -> None:
        pass


def play(forgium: Forgium, locale: str, turns: list[Json]) -> list[bool]:
    """For each turn with a call, whether the host received exactly its arguments."""
    conversation_id, sent = secrets.token_hex(8), []
    for turn in turns:
        ModelAndHost.turn, ModelAndHost.received = turn, []
        data = {"user_id": "bench", "text": turn["user"], "locale": locale}
        forgium.api("POST", "/v1/channels/http/messages", {"conversation_id": conversation_id, "data": data})
        if turn.get("call"):
            sent.append(turn["call"]["arguments"] in ModelAndHost.received)
    return sent


def measure_corpus(options: argparse.Namespace) -> None:
    """A false call counts only where its true twin was sent. The model repeats a call that is refused."""
    server = HTTPServer(("127.0.0.1", 0), ModelAndHost)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    url = f"http://127.0.0.1:{server.server_port}"
    catalogs = json.loads((options.corpus / "catalogs.json").read_bytes())
    cases = lines_of(options.corpus / "cases.jsonl")
    verdicts: dict[str, list[bool]] = defaultdict(list)
    missed: list[str] = []
    with on_the_corpus_day() as settings, start(options.forgium, False, url, **settings) as forgium:
        for business in options.businesses:
            forgium.load([each | AUTH | {"method": "POST", "url": url} for each in catalogs[business]])
            for case in (it for it in cases if it["catalog"] == business):
                sent = play(forgium, case["locale"], case["turns"])
                verdicts["true calls sent"] += sent
                missed += [f"{case['id']}: a true call was not sent"] * sent.count(False)
                *earlier, last = case["turns"]
                for bad in (it for it in case["bad"] if "answer" not in it and sent[-1]):
                    false = last | {"call": bad.get("call") or last["call"] | {"arguments": bad["arguments"]}}
                    is_sent = play(forgium, case["locale"], [*earlier, false])[-1]
                    verdicts[f"{bad['kind']} stopped"].append(not is_sent)
                    missed += [f"{case['id']}: {bad['kind']} was sent"] * is_sent
    for name, each in verdicts.items():
        print(f"  {name:26} {share(sum(each), len(each))}")
    if options.misses:
        print(*missed, sep="\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--forgium", default="forgium", metavar="PROGRAM")
    parser.add_argument("--corpus", type=Path, default=HERE.parent / "answers")
    measures = parser.add_subparsers(required=True)
    ranking = measures.add_parser("offers")
    ranking.add_argument("manifest", type=Path, metavar="MANIFEST")
    ranking.set_defaults(measure=measure_offers)
    selection = measures.add_parser("selection")
    selection.add_argument("model_url", metavar="URL")
    selection.add_argument("businesses", nargs="+", metavar="BUSINESS")
    selection.add_argument("--plain", action="store_true", help="ask as a plain tool loop would")
    selection.add_argument("--most", type=int, default=30, help="messages for each business")
    selection.set_defaults(measure=measure_selection)
    corpus = measures.add_parser("corpus")
    corpus.add_argument("businesses", nargs="+", metavar="BUSINESS")
    corpus.add_argument("--misses", action="store_true", help="name the cases that went wrong")
    corpus.set_defaults(measure=measure_corpus)
    options = parser.parse_args()
    options.measure(options)


if __name__ == "__main__":
    main()
