"""Measures how the built-in engine follows a conversation, on the demo of a running `forgium dev`.

It takes FORGIUM_AGENT_BASE_URL and FORGIUM_AGENT_API_KEY. A hash of each message puts it in the half
that may be looked at while changing the engine, or in the half that is kept for measuring.
"""

import argparse
import hashlib
import json
import uuid
from pathlib import Path

from receipts import Json, api

HALVES = ["development", "held-out"]


def last_turn(user: str, messages: list[str]) -> Json:
    conversation = uuid.uuid4().hex
    bodies = [{"conversation_id": conversation, "data": {"user_id": user, "text": text}} for text in messages]
    return [api("POST", "/v1/channels/http/messages", body) for body in bodies][-1]


def verdict(group: Json, turn: Json) -> str:
    was_called = turn["benchmark_observation"]["endpoint_called"]
    expected = {"a call": was_called, "not a call": not was_called}
    if expected.get(group["outcome"], turn["outcome"] == group["outcome"] and group.get("shows", "") in turn["text"]):
        return "right"
    return "wrong call" if was_called else "suggested" if turn.get("suggestions") else "missed"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("half", choices=HALVES)
    half = HALVES.index(parser.parse_args().half)
    # A turn waits only two seconds for the catalogue's embeddings, but an evaluation waits for them all.
    api("POST", "/v1/evaluations", {"cases": [{"message": "Hola", "expect": {"outcome": "gap"}}]})
    for group in json.loads(Path(__file__).with_suffix(".json").read_bytes())["groups"]:
        messages = [it for it in group["messages"] if hashlib.sha256(it.encode()).digest()[0] % 2 == half]
        verdicts = {
            it: verdict(group, last_turn(group.get("user", "bench"), [*group["before"], it])) for it in messages
        }
        misses = {message: it for message, it in verdicts.items() if it != "right"}
        print(f"{group['kind']:13} {len(messages) - len(misses)} of {len(messages)} right", misses or "")


if __name__ == "__main__":
    main()
