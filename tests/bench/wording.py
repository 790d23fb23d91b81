"""Times whole turns by how their answer is worded, on results of growing size."""

import statistics
import sys
import time

import corpus
from corpus import Json, Played, Stage, saying

SIZES = [5, 50, 500, 5_000]
REPEATS = 30
TEXT = {"type": "string", "maxLength": 100}
DRAFTS = {
    "Prose": "Shop 3 charged $10.03 on Tuesday, March 3, 2026. That charge, CH-1003, is pending.",
    "A template": "They add up to {{ charges|sum(attribute='amount_cents')|cents(currency) }}.",
    "Refused twice, then plain": "Shop 3 charged $98,765.43.",
}


def record(properties: Json) -> Json:
    return {"type": "object", "additionalProperties": False, "properties": properties}


def capability(host: str) -> Json:
    charge = record({"id": TEXT, "shop": TEXT, "amount_cents": {"type": "integer"}, "day": TEXT, "status": TEXT})
    charges = {"type": "array", "maxItems": max(SIZES), "items": charge}
    schemas = {"input_schema": record({}), "output_schema": record({"currency": TEXT, "charges": charges})}
    texts = {"name": "list_charges", "description": "Lists charges.", "when_to_use": "Use for charges."}
    call = {"method": "POST", "url": host, "auth": {"type": "bearer", "credential_ref": "cred_people_api"}}
    rules = {"side_effect": "read", "requires_approval": False, "timeout_ms": 5_000, "retry_count": 0}
    return texts | call | schemas | rules


def turn(rows: int) -> Json:
    def charge(n: int) -> Json:
        when = {"day": f"2026-03-{n % 28 or 28:02}", "status": ["posted", "pending"][n % 2]}
        return {"id": f"CH-{1000 + n}", "shop": f"Shop {n}", "amount_cents": 1000 + n} | when

    result = {"currency": "USD", "charges": [charge(n) for n in range(rows)]}
    return {"call": {"name": "list_charges", "arguments": {}}, "result": result}


def milliseconds(stage: Stage, script: Json, label: str) -> float:
    played = stage.standins.playing = Played(script, saying(DRAFTS[label]))
    data = {"user_id": "u1", "text": "What are my charges?", "locale": "en-US"}
    started = time.perf_counter()
    played.text = stage.forgium.api("POST", corpus.MESSAGES, {"data": data})["text"]
    taken = time.perf_counter() - started
    assert played.is_shown != label.startswith("Refused"), f"{label} took another path: {played.text}"
    return taken * 1000


def main() -> None:
    print("| Answer |", " | ".join(f"{rows:,} rows" for rows in SIZES), "|\n| --- |" + " ---: |" * len(SIZES))
    with corpus.staged(sys.argv[1]) as stage:
        stage.forgium.load([capability(f"http://127.0.0.1:{stage.standins.server_port}/host")])
        for label in DRAFTS:
            scripts = map(turn, SIZES)
            times = [statistics.median(milliseconds(stage, it, label) for _ in range(REPEATS)) for it in scripts]
            print(f"| {label} |", " | ".join(f"{it:.1f} ms" for it in times), "|")


if __name__ == "__main__":
    main()
