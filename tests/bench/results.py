"""Whole turns on results of growing size: each way to word an answer, a chain, and an MCP server as the source."""

import json
import statistics
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import corpus
from corpus import Json, Played, Stage, saying
from machine import Failure, Postgres
from subject import Rows, seconds

REPEATS = 30
TEXT = {"type": "string", "maxLength": 100}
PROSE = "Shop 3 charged $10.03 on Tuesday, March 3, 2026. That charge, CH-1003, is pending."
TEMPLATE = "They add up to {{ charges|sum(attribute='amount_cents')|cents(currency) }}."
FALSEHOOD = "Shop 3 charged $98,765.43."
CARD = {"card_id": "CARD-77"}


def record(properties: Json) -> Json:
    return {"type": "object", "additionalProperties": False, "properties": properties}


def capabilities(host: str) -> list[Json]:
    charge = record({"id": TEXT, "shop": TEXT, "amount_cents": {"type": "integer"}, "day": TEXT, "status": TEXT})
    charges = record({"currency": TEXT, "charges": {"type": "array", "maxItems": 5_000, "items": charge}})
    call = {"method": "POST", "auth": {"type": "bearer", "credential_ref": "cred_people_api"}}
    rules = {"side_effect": "read", "requires_approval": False, "timeout_ms": 5_000, "retry_count": 0}

    def capability(name: str, inputs: Json, output: Json) -> Json:
        texts = {"name": name, "description": f"Runs {name}.", "when_to_use": "Use for charges."}
        return texts | call | rules | {"url": f"{host}/{name}", "input_schema": record(inputs), "output_schema": output}

    return [
        capability("find_card", {}, record({"card_id": TEXT})),
        capability("list_charges", {"card_id": TEXT}, charges),
        capability("charges_by_mcp", {}, charges) | {"mcp_tool": "charges"},
    ]


def charges(rows: int) -> Json:
    def charge(n: int) -> Json:
        when = {"day": f"2026-03-{n % 28 or 28:02}", "status": ["posted", "pending"][n % 2]}
        return {"id": f"CH-{1000 + n}", "shop": f"Shop {n}", "amount_cents": 1000 + n} | when

    return {"currency": "USD", "charges": [charge(n) for n in range(rows)]}


def script(name: str, arguments: Json, result: Json) -> Json:
    return {"call": {"name": name, "arguments": arguments}, "result": result}


@dataclass
class Chained(Played):
    """The model looks up the card, and only then makes the script's call."""

    card_was_found: bool = False

    def respond(self, path: str, request: Json) -> object:
        if self.card_was_found:
            return super().respond(path, request)
        self.card_was_found = path.startswith("/host")
        return Played(script("find_card", {}, CARD), self.write).respond(path, request)


class OverMcp(Played):
    def respond(self, path: str, request: Json) -> object:
        reply = super().respond(path, request)
        if not path.startswith("/host"):
            return reply
        return {"jsonrpc": "2.0", "id": request["id"], "result": {"content": [], "structuredContent": reply}}


def median(stage: Stage, play: Callable[[], Played], is_shown: bool = True) -> str:
    def turn() -> None:
        played = stage.standins.playing = play()
        data = {"user_id": "u1", "text": "What are my charges?", "locale": "en-US"}
        reply = stage.forgium.api("POST", corpus.MESSAGES, {"data": data})
        played.text, played.outcome = reply["text"], reply["outcome"]
        if played.outcome != "answered" or not played.was_called or played.is_shown != is_shown:
            raise Failure(f"the turn took another path: {json.dumps(reply)[:1000]}")

    return f"{statistics.median(seconds(turn) for _ in range(REPEATS)) * 1e3:.1f} ms"


def turns(binary: Path, _: Postgres, scale: int) -> Rows:
    with corpus.staged(str(binary)) as stage:
        stage.forgium.load(capabilities(f"http://127.0.0.1:{stage.standins.server_port}/host"))
        for rows in 5, 500:
            result = charges(rows * scale)
            worded = partial(Played, script("list_charges", {}, result))
            over_mcp = partial(OverMcp, script("charges_by_mcp", {}, result), saying(PROSE))
            chained = partial(Chained, script("list_charges", CARD, result), saying(PROSE))

            stage.forgium.api("PUT", "/v1/settings", {"max_calls": 1})
            yield f"Prose about {rows} rows", median(stage, partial(worded, saying(PROSE)))
            yield f"A template over {rows} rows", median(stage, partial(worded, saying(TEMPLATE)))
            refused = median(stage, partial(worded, saying(FALSEHOOD)), is_shown=False)
            yield f"Two refused drafts, then a plain answer about {rows} rows", refused
            yield f"Prose about {rows} rows from an MCP server", median(stage, over_mcp)
            stage.forgium.api("PUT", "/v1/settings", {"max_calls": 2})
            yield f"Two chained reads, then prose about {rows} rows", median(stage, chained)
