"""Times each feature through the interface that users call, small and ten times larger."""

import argparse
import base64
import json
import random
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import end_users
import history
import integrations
import machine
import overload
import results
from machine import Postgres
from subject import MESSAGES, QUESTION, Json, Rows, Subject, inherited, once, repeated, seconds, started

TOPICS = "invoice order parcel ticket room unit contract payslip vehicle course meter loan claim permit shift".split()
ASPECTS = "status balance owner history schedule address price documents deadline rating".split()
UNSERVED = ["Bake cake", "Forecast rain on day", "Sing song", "Translate chapter", "Water garden"]


def catalogue(subject: Subject, size: int) -> list[Json]:
    """The person lookup, among made-up capabilities that each have five examples."""
    lookup, template, *_ = machine.capabilities(subject.standins)
    people = ["Juan Pérez", "Eva Ruiz", "Leo Sosa"]
    lookup["examples"] = [{"message": f"What is the email of {name}", "arguments": {"name": name}} for name in people]
    chosen = random.Random(1)

    def another(number: int) -> Json:
        subject_matter = f"{chosen.choice(ASPECTS)} of a {chosen.choice(TOPICS)} in region {number}"
        examples = [
            {"message": f"Show the {subject_matter} for X-{n}", "arguments": {"order_id": f"X-{n}"}} for n in range(5)
        ]
        texts = {"description": f"Returns the {subject_matter}.", "when_to_use": f"Use for the {subject_matter}."}
        return template | texts | {"name": f"capability_{number}", "examples": examples}

    return [lookup, *map(another, range(1, size))]


def manifests(subject: Subject, scale: int) -> Rows:
    manifest = {"domain": "bench", "capabilities": catalogue(subject, 100 * scale)}
    body, account = json.dumps(manifest).encode(), subject.account([])
    call = partial(subject.call, authorization=account)
    with tempfile.NamedTemporaryFile(suffix=".json") as file:
        Path(file.name).write_bytes(body)
        yield "`validate`, 100 capabilities", once(lambda: subject.command("validate", file.name))
    yield "Importing 100 capabilities", once(lambda: call("POST", "/v1/capabilities/import", body))
    yield "The first read after that import", once(lambda: call("GET", "/v1/capabilities"))
    yield (
        "Listing 100 capabilities `as_of` a time",
        repeated(lambda _: call("GET", "/v1/capabilities?as_of=2999-01-01T00:00:00Z"), 50),
    )


def ranked_turns(engine: str, subject: Subject, scale: int) -> Rows:
    account = subject.account(catalogue(subject, 100 * scale))
    ask = partial(Subject.ask, text=QUESTION, authorization=account)
    yield f"First turn, {engine}, sent as 100 capabilities are imported", once(lambda: ask(subject, "first"))
    subject.wait_for_embeddings(account)
    yield f"Turn, {engine}, 100 capabilities", repeated(lambda n: ask(subject, f"c{n}"), 200)
    with subject.another_node() as node:
        yield f"First turn of a new node, {engine}, 100 capabilities", once(lambda: ask(node, "first"))


def turns(subject: Subject, scale: int) -> Rows:
    yield "Turn", repeated(lambda n: subject.ask(f"c{n}", QUESTION))
    yield "Streamed turn", repeated(lambda n: subject.ask(f"s{n}", QUESTION, accept="text/event-stream"))
    long_text = "lorem ipsum, " * 120 * scale + QUESTION
    yield "Turn with a message of 1,600 characters", repeated(lambda n: subject.ask(f"l{n // 5}", long_text))

    subject.ask("long", QUESTION)
    subject.sql(f"""
        INSERT INTO messages
        SELECT -n, at - interval '1 hour', account_id, subject, conversation, conversation_id, message, memory
        FROM messages, generate_series(1, {1_000 * scale}) AS n WHERE conversation_id = 'long'""")
    yield "Turn after 1,000 others in its conversation", repeated(lambda _: subject.ask("long", QUESTION), 100)

    accounts = [subject.account(machine.capabilities(subject.standins)) for _ in range(100 * scale)]
    for account in accounts:
        subject.ask("first", QUESTION, authorization=account)
    in_rotation = repeated(lambda n: subject.ask(f"c{n}", QUESTION, authorization=accounts[n % len(accounts)]), 1_000)
    yield "Turn, 100 accounts in rotation", in_rotation
    yield "Memory with those 100 accounts", f"{machine.usage(subject.running.groups)[0]:.0f} MB"


def identities(subject: Subject, scale: int) -> Rows:
    """The kinds take turns, so that a slow moment of the machine falls on all of them."""
    lookup = machine.capabilities(subject.standins)[0]
    schema, text = lookup["input_schema"], {"type": "string", "maxLength": 50}
    bound = {
        "input_schema": schema | {"properties": schema["properties"] | {"customer": text}},
        "bound_inputs": {"customer": "user_id"},
        "bound_headers": {"Sudo": "user_id"},
    }
    client = {"type": "oauth2", "token_url": f"{subject.standins}/token", "client_id": "bench", "credential_ref": "c"}
    kinds: dict[str, Json] = {"a plain call": {}, "a bound input and header": bound, "OAuth 2": {"auth": client}}
    accounts = {kind: subject.account([]) for kind in kinds}
    for kind, changes in kinds.items():
        call = partial(subject.call, authorization=accounts[kind])
        call("PUT", "/v1/capability-credentials/c", {"auth_type": "oauth2", "secret": "the-clients-secret"})
        call("POST", "/v1/capabilities/import", {"domain": "bench", "capabilities": [lookup | changes]})

    taken: dict[str, list[float]] = {kind: [] for kind in kinds}
    for number in range(100 * scale):
        for kind, account in accounts.items():
            taken[kind].append(seconds(partial(subject.ask, f"c{number}", QUESTION, authorization=account)))
    for kind, times in taken.items():
        yield f"Turn with {kind}, median of 100", f"{statistics.median(times) * 1e3:.2f} ms"
    counts = json.loads(machine.http("GET", f"{subject.standins}/stats"))
    yield "Tokens fetched for those OAuth 2 turns", str(counts["token_requests"])


def images(subject: Subject, scale: int) -> Rows:
    lookup = machine.capabilities(subject.standins)[0]
    supplier = {"name": {"type": "string", "maxLength": 200, "description": "Supplier or issuer name."}}
    extraction = {"type": "object", "additionalProperties": False, "properties": supplier}
    reading = {"image_interpretation": {"document_kinds": ["invoice"], "extraction_schema": extraction}}
    account = subject.account([lookup | reading])
    # Bytes after a PNG's end are carried, decoded from base64 and ignored, as a camera's metadata is.
    image = (machine.HERE / "../images/invoice.png").read_bytes().ljust(1_000_000 * scale, b"\0")
    data = {"user_id": "u1", "image": {"media_type": "image/png", "base64": base64.b64encode(image).decode()}}
    body = json.dumps({"data": data}).encode()
    yield "Invoice in a 1 MB file", repeated(lambda _: subject.call("POST", MESSAGES, body, authorization=account), 5)


def audit(subject: Subject, scale: int) -> Rows:
    view = subject.get("/v1/capabilities")["capabilities"][0]
    path, revisions = f"/v1/capabilities/{view['id']}", 500 * scale
    body = json.dumps({"capability": view["capability"]}).encode()
    subject.call("PATCH", path, body, if_match="1")
    current = iter(range(2, revisions + 3))
    yield (
        "Each of 500 revisions of a capability",
        repeated(lambda _: subject.call("PATCH", path, body, if_match=str(next(current))), revisions),
    )
    yield (
        "A page of those 500 revisions",
        repeated(lambda _: subject.get(f"{path}/history?after={revisions // 2}"), 100),
    )
    yield (
        "The catalogue as it was before them",
        repeated(lambda _: subject.get(f"/v1/capabilities?as_of={view['created_at']}"), 100),
    )
    with tempfile.TemporaryDirectory() as folder:
        export, jwks = Path(folder, "export"), Path(folder, "jwks")
        jwks.write_bytes(subject.call("GET", "/.well-known/forgium/audit/v1/jwks.json"))
        yield "`audit export` of 500 revisions", once(lambda: subject.command("audit", "export", "--out", export))
        yield (
            "`audit verify` of 500 revisions",
            once(lambda: subject.command("audit", "verify", export, "--jwks", jwks)),
        )


def dev(subject: Subject, _: int) -> Rows:
    def start(folder: str) -> str:
        command: machine.Command = [subject.binary, "dev", "--json", "--listen", "127.0.0.1:0", "--data-dir", folder]
        with subprocess.Popen(command, env=machine.ENV | inherited(), stdout=subprocess.PIPE) as process:
            assert process.stdout
            taken = once(process.stdout.readline)
            process.terminate()
            return taken

    with tempfile.TemporaryDirectory() as folder:
        yield "`dev`, first start", start(folder)
        yield "`dev`, next start", start(folder)


def console(subject: Subject, scale: int) -> Rows:
    account = subject.account(catalogue(subject, 100 * scale))
    call = partial(subject.call, authorization=account)
    subject.wait_for_embeddings(account)
    call("PUT", "/v1/diagnostics/settings", {"diagnostic_message_mode": "text"})
    first = min(json.loads(call("GET", "/v1/capabilities"))["capabilities"], key=lambda view: view["name"])
    for revision in range(1, 200 * scale):
        revised = {"capability": first["capability"] | {"timeout_ms": 1_000 + revision}}
        call("PATCH", f"/v1/capabilities/{first['id']}", revised, if_match=str(revision))
    for number in range(200 * scale):
        wish = f"{UNSERVED[number % len(UNSERVED)]} {10_000 + number}"
        subject.ask(f"g{number}", wish, "unresolved", authorization=account)

    browse: machine.Command = ["node", machine.HERE / "console.js", subject.running.origin, QUESTION]
    env = machine.ENV | inherited() | {"FORGIUM_AGENT_API_KEY": account.removeprefix("Bearer ")}
    for step, taken in json.loads(machine.output(browse, env=env)).items():
        yield f"Console: {step}", f"{statistics.median(taken):,.0f} ms"


Case = Callable[[Path, Postgres, int], Rows]


def on_a_node(measure: Callable[[Subject, int], Rows], **settings: str) -> Case:
    def case(binary: Path, postgres: Postgres, scale: int) -> Rows:
        with started(binary, postgres, **settings) as subject:
            yield from measure(subject, scale)

    return case


def main() -> None:
    cases: dict[str, Case] = {
        "manifests": on_a_node(manifests),
        "turns": on_a_node(turns),
        "results": results.turns,
        "sessions": on_a_node(end_users.sessions),
        "widget": on_a_node(end_users.widget),
        "openapi": on_a_node(integrations.openapi),
        "mcp": on_a_node(integrations.mcp),
        "ranking": on_a_node(partial(ranked_turns, "model")),
        "builtin": on_a_node(partial(ranked_turns, "built-in engine"), FORGIUM_MODEL="builtin"),
        "identity": on_a_node(identities),
        "images": on_a_node(images, FORGIUM_MODEL="builtin"),
        "audit": on_a_node(audit),
        "dev": on_a_node(dev),
        "overload": overload.floods,
        "console": on_a_node(console, FORGIUM_MODEL="builtin"),
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("forgium", type=Path, help="the binary")
    parser.add_argument("--only", nargs="+", choices=[*cases, "history", "relay"], metavar="CASE")
    parser.add_argument("--runs", type=int, default=100_000, help="in the smaller log (default: 100,000)")
    args = parser.parse_args()
    cases |= {"history": on_a_node(partial(history.large_log, args.runs)), "relay": history.relay}

    machine.prepare()
    print("| Feature, at the small size | Small | Ten times larger |\n| --- | ---: | ---: |")
    with machine.private_postgres() as postgres:
        for name in args.only or cases:
            machine.note(name)
            small, large = (dict(cases[name](args.forgium.resolve(), postgres, scale)) for scale in (1, 10))
            for feature, figure in small.items():
                print(f"| {feature} | {figure} | {large[feature]} |", flush=True)


if __name__ == "__main__":
    try:
        main()
    except machine.Failure as failure:
        sys.exit(str(failure))
