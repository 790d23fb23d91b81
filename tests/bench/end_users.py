"""What a browser calls: sessions, their turns, ratings and the widget."""

import json
import statistics
from functools import partial

import machine
from machine import Failure
from subject import MESSAGES, QUESTION, Rows, Subject, inherited, repeated, seconds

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


def widget(subject: Subject, scale: int) -> Rows:
    port = machine.free_port()
    subject.call("PUT", "/v1/settings", {"allowed_origins": [f"http://127.0.0.1:{port}"]})
    arguments = [subject.running.origin, str(port), QUESTION, str(2 * scale)]
    env = machine.ENV | inherited() | {"FORGIUM_AGENT_API_KEY": subject.running.api_key}
    visits = json.loads(machine.output(["node", machine.HERE / "widget.js", *arguments], env=env))
    for step, name in ("first", "first paint, empty cache"), ("reload", "reload, with 2 turns to show again"):
        yield f"Widget: {name}", f"{statistics.median(visit[step] for visit in visits):,.0f} ms"
