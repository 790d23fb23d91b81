"""What a browser calls: sessions, their turns, ratings and transcripts."""

import json
import statistics
from functools import partial

from machine import Failure
from subject import MESSAGES, QUESTION, Rows, Subject, repeated, seconds

ORIGIN = "https://shop.example.org"
TURNS = 2_000


def sessions(subject: Subject, scale: int) -> Rows:
    subject.call("PUT", "/v1/settings", {"allowed_origins": [ORIGIN], "transcripts": True})

    def opened(number: int) -> str:
        return f"Bearer {json.loads(subject.call('POST', '/v1/sessions', {'user_id': f'u{number}'}))['token']}"

    tokens = [opened(number) for number in range(400 * scale)]
    yield "Open a session, beside 400 others", repeated(opened)

    def turn(way: str, number: int) -> bytes:
        user = number % len(tokens)
        message = {"conversation_id": f"{way}{number}", "data": {"user_id": f"u{user}", "text": QUESTION}}
        headers = {
            "key": {},
            "session": {"authorization": tokens[user]},
            "page": {"authorization": tokens[user], "origin": ORIGIN, "idempotency_key": f"k{number}"},
        }
        reply = subject.call("POST", MESSAGES, message, **headers[way])
        if b'"outcome":"answered"' not in reply:
            raise Failure(f"expected an answer: {reply[:500]!r}")
        return reply

    # The three take turns, so that a slow moment of the machine falls on all of them.
    taken: dict[str, list[float]] = {"key": [], "session": [], "page": []}
    for number in range(TURNS):
        for way, times in taken.items():
            times.append(seconds(partial(turn, way, number)) * 1e3)
    medians = {way: f"{statistics.median(times):.2f} ms" for way, times in taken.items()}
    yield "Turn with a key, 400 users", medians["key"]
    yield "Turn with a session, 400 users", medians["session"]
    yield "The same with `Origin` and `Idempotency-Key`", medians["page"]

    runs = [json.loads(turn("key", number))["run_id"] for number in range(301)]

    def rate(number: int) -> bytes:
        rating = {"rating": "down", "comment": "Slow."}
        return subject.call("POST", f"/v1/runs/{runs[number]}/feedback", rating, authorization=tokens[number])

    yield "Rate a turn, 400 users", repeated(rate)
