"""The features whose cost could grow with the log: reads, rebuild, sweep and relay."""

import json
import socket
import subprocess
import tempfile
import time
from functools import partial
from pathlib import Path

import machine
from machine import Postgres
from subject import QUESTION, Rows, Subject, once, repeated, seconds, started

GAPS = "/v1/diagnostics/capability-gaps"
CHUNK = 1_000_000
USERS = 20_000


def fill(subject: Subject, runs: int) -> None:
    """Copies of two real runs, one in ten a gap, spread over 80 days and `USERS` users.

    A conversation has five turns, and those of the last 30 days keep their text.
    """
    view = subject.get("/v1/capabilities")["capabilities"][0]
    excluding = view["capability"] | {"business_rules": ["Do not use for salaries."]}
    subject.call("PATCH", f"/v1/capabilities/{view['id']}", {"capability": excluding}, if_match="1")
    subject.ask("seed", QUESTION)
    subject.ask("seed", "The salary and email of Ana Gomez", "unresolved")
    subject.sql("""
        CREATE TABLE seeds AS
        SELECT events.*, data LIKE '%"gap"%' AS is_gap, data::json ->> 'run_id' AS run_id,
               subject, conversation, memory, transcribed
        FROM events JOIN messages USING (position);
        DELETE FROM events WHERE seal IS NULL;
        DELETE FROM messages""")
    first = int(subject.sql("SELECT max(position) + 1 FROM seeds"))
    for start in range(0, runs, CHUNK):
        subject.sql(f"""
            INSERT INTO events (position, at, id, account_id, type, actor, data)
            SELECT {first} + n, date_trunc('milliseconds', now() - interval '80 days' * (1 - n / {runs}::float)),
                   lpad(to_hex(n), 32, '0')::uuid, account_id, type, actor,
                   replace(replace(replace(data, run_id, 'run_' || lpad(to_hex(n), 32, '0')),
                       translate(subject::text, '-', ''), md5('u' || n / 5 % {USERS})),
                       translate(conversation::text, '-', ''), md5('c' || n / 5))
            FROM generate_series({start}, {min(start + CHUNK, runs) - 1}) AS n JOIN seeds ON is_gap = (n % 10 = 0)
            ORDER BY n""")
    subject.sql(f"""
        INSERT INTO messages
        SELECT {first} + n, kept.at, kept.account_id, md5('u' || n / 5 % {USERS})::uuid, md5('c' || n / 5)::uuid,
               'c' || n / 5, (ARRAY['pay my invoice', 'book room', 'weather on day', 'cancel order'])[n / 10 % 4 + 1]
                   || ' ' || n, memory, transcribed
        FROM (SELECT *, position - {first} AS n FROM events WHERE seal IS NULL AND at > now() - '30d'::interval) AS kept
        JOIN seeds ON is_gap = (n % 10 = 0);
        INSERT INTO users
        SELECT md5('u' || n)::uuid, account_id, 'user-' || n, now() FROM generate_series(0, {USERS - 1}) AS n, seeds
        WHERE is_gap""")


def rebuild(subject: Subject, runs: int) -> str:
    process = subprocess.Popen(
        [subject.binary, "projections", "rebuild"],
        env=subject.env,
        start_new_session=True,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    start, peak = time.perf_counter(), 0.0
    while process.poll() is None:
        peak = max(peak, machine.usage([process.pid])[0])
        time.sleep(0.1)
    if process.returncode:
        raise machine.Failure("the rebuild failed")
    return f"{runs / (time.perf_counter() - start):,.0f} events/s, {peak:.0f} MB"


def large_log(small: int, subject: Subject, scale: int) -> Rows:
    runs = small * scale
    subject.call("PUT", "/v1/diagnostics/settings", {"diagnostic_message_mode": "text"})
    # The live projector is told that it has nothing to do, so that the rebuild is what fills the views.
    subject.sql(f"UPDATE checkpoints SET position = {runs * 2} WHERE follower = 'activity'")
    fill(subject, runs)
    subject.sql("VACUUM ANALYZE events, messages, users")
    yield f"Rebuild, {small:,} runs", rebuild(subject, runs)
    subject.sql("CHECKPOINT")
    stored = subject.sql("SELECT pg_database_size(current_database()) - pg_total_relation_size('messages')")
    yield "Bytes stored for a run, without its text", f"{int(stored) // runs}"

    def page_at(share: float) -> str:
        return f"{GAPS}?before={days_ago(share * 80)}"

    capability = f"/v1/capabilities/{subject.get('/v1/capabilities')['capabilities'][0]['id']}"
    yield "Newest gap page, with text", repeated(lambda _: subject.call("GET", GAPS))
    yield "Any gap page", repeated(lambda n: subject.call("GET", page_at(n * 0.618 % 1)))
    yield "Capability read", repeated(lambda _: subject.call("GET", capability))
    yield "Any run", repeated(lambda n: subject.call("GET", f"/v1/runs/run_{n * 7_919_113 % runs:032x}"))
    yield "Any page of the feed", repeated(lambda n: subject.call("GET", f"/v1/events?after={n * 7_919_113 % runs}"))
    yield "Usage over 30 days", repeated(lambda _: subject.call("GET", "/v1/usage"), 100)
    yield "Gap topics, first time", once(lambda: subject.call("GET", "/v1/diagnostics/gap-topics"))
    yield "Gap topics", repeated(lambda _: subject.call("GET", "/v1/diagnostics/gap-topics"), 3)
    yield from support(subject, runs)
    yield from sweep(subject)


def days_ago(days: float) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() - days * 86_400))


def support(subject: Subject, runs: int) -> Rows:
    """The copies' pseudonyms are made up, so these go to a query node, which finds a user by their stored ID."""
    subject.call("PUT", "/v1/settings", {"transcripts": True})
    chat_key = json.loads(subject.call("POST", "/v1/keys", {"scope": "chat"}))["api_key"]
    subject.sql("""
        INSERT INTO ratings SELECT position, at, account_id, capability_id, revision, outcome,
                                   CASE WHEN position % 250 = 0 THEN 'down' ELSE 'up' END
        FROM runs WHERE position % 50 = 0;
        ANALYZE ratings""")
    capability = f"capability_id={subject.get('/v1/capabilities')['capabilities'][0]['id']}"
    filters = {
        "no filter": "",
        "a revision": f"{capability}&revision=2",
        "a revision that has none": f"{capability}&revision=1",
        "an outcome": "outcome=unresolved",
        "an outcome that none has": f"{capability}&outcome=failed",
        "a rating": "rating=down",
        "a rating and an outcome that none has": "rating=down&outcome=failed",
    }

    def conversation(number: int) -> int:
        return (runs - 1 - number * 7_919_113 % (runs // 4)) // 5

    with subject.another_node("--roles", "query") as node:

        def page(query: str, number: int) -> bytes:
            return node.call("GET", f"/v1/runs?{query}&to={days_ago(number * 0.618 % 1 * 80)}")

        def transcript(number: int) -> bytes:
            path = f"/v1/conversations/c{conversation(number)}/messages?user_id=user-{conversation(number) % USERS}"
            return node.call("GET", path, authorization=f"Bearer {chat_key}")

        for name, query in filters.items():
            yield f"Any page of runs, {name}", repeated(partial(page, query))
        yield "A user's runs", repeated(lambda n: node.call("GET", f"/v1/runs?user_id=user-{conversation(n) % USERS}"))
        yield "Any transcript", repeated(transcript)
    span = ["--from", days_ago(1 + 1.5 / 24), "--to", days_ago(1)]
    yield "`recall` of 90 minutes, as CSV", once(lambda: subject.command("recall", "lookup_person", *span, "--csv"))


def sweep(subject: Subject) -> Rows:
    def turn_latency() -> str:
        figures = machine.load(subject.running, 1, 3, 0)
        if figures["errors"]:
            raise machine.Failure(figures["first_error"])
        return f"{figures['p50_ms']:.1f} / {figures['p99_ms']:.1f} ms"

    yield "Turn", turn_latency()
    command: machine.Command = [subject.binary, "retention", "sweep", "--json", "--audit-retention", "60d"]
    start = time.perf_counter()
    with subprocess.Popen(command, env=subject.env, stdout=subprocess.PIPE) as process:
        yield "Turn while a sweep deletes a quarter of the runs", turn_latency()
        swept = json.loads(process.communicate()[0])["events"]
    yield "Speed of that sweep", f"{swept / (time.perf_counter() - start):,.0f} events/s"


def relay(binary: Path, postgres: Postgres, scale: int) -> Rows:
    port = machine.free_port()

    def listens() -> bool:
        with socket.create_connection(("127.0.0.1", port)):
            return True

    with tempfile.TemporaryDirectory() as folder:
        broker: machine.Command = ["nats-server", "-a", "127.0.0.1", "-p", str(port), "-js", "-sd", folder]
        with (
            machine.server("nats", broker, listens),
            started(binary, postgres, FORGIUM_NATS_URL=f"nats://127.0.0.1:{port}") as subject,
        ):
            turns = machine.load(subject.running, 64, 2 * scale, 0)["turns_per_s"]
            behind = "SELECT (SELECT max(position) FROM events) - position FROM checkpoints WHERE follower = 'relay'"

            def catch_up() -> None:
                while int(subject.sql(behind)) > 0:
                    time.sleep(0.01)

            yield "Turns a second during 2 seconds, with the NATS relay on", f"{turns:,.0f}"
            yield "Delay until NATS has the last of those turns", f"{seconds(catch_up) * 1e3:,.0f} ms"
