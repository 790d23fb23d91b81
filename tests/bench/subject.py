"""A running Forgium, and ways to time it through HTTP and its command line."""

import http.client
import json
import os
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import machine
from machine import Failure, Postgres, Running

Json = dict[str, Any]
# What was measured, and its figure. The same names come out for both sizes.
Rows = Iterator[tuple[str, str]]
MESSAGES = "/v1/channels/http/messages"
QUESTION = "What is the email of Ana Gomez"
# Which embedding model to use, where it is cached, and how it is fetched the first time.
INHERITED = ("FORGIUM_EMBEDDING_MODEL", "HOME", "XDG_CACHE_HOME", "HF_ENDPOINT", "SSL_CERT_FILE")


@dataclass
class Subject:
    binary: Path
    postgres: Postgres
    standins: str
    env: dict[str, str]
    running: Running
    connection: http.client.HTTPConnection

    def call(self, method: str, path: str, body: object = None, **headers: str) -> bytes:
        sent = {"authorization": f"Bearer {self.running.api_key}", "content-type": "application/json"}
        sent |= {name.replace("_", "-"): value for name, value in headers.items()}
        data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        try:
            self.connection.request(method, path, data, sent)
            response = self.connection.getresponse()
        except ConnectionError:  # The node closes a connection that has been idle.
            self.connection.close()
            self.connection.request(method, path, data, sent)
            response = self.connection.getresponse()
        reply = response.read()
        if response.status >= 300:
            raise Failure(f"{method} {path}: {response.status} {reply[:500]!r}")
        return reply

    def get(self, path: str) -> Json:
        reply: Json = json.loads(self.call("GET", path))
        return reply

    def ask(self, conversation: str, text: str, outcome: str = "answered", **headers: str) -> None:
        message = {"conversation_id": conversation, "data": {"user_id": "u1", "text": text}}
        reply = self.call("POST", MESSAGES, message, **headers)
        if f'"outcome":"{outcome}"'.encode() not in reply:
            raise Failure(f"expected {outcome}: {reply[:500]!r}")

    def wait_for_embeddings(self, authorization: str) -> None:
        """A turn waits only two seconds for its catalogue's, but an evaluation waits for them all."""
        cases = [{"message": QUESTION, "expect": {"outcome": "gap"}}]
        self.call("POST", "/v1/evaluations", {"cases": cases}, authorization=authorization)

    def command(self, *arguments: str | Path) -> str:
        client = {"FORGIUM_AGENT_BASE_URL": self.running.origin, "FORGIUM_AGENT_API_KEY": self.running.api_key}
        return machine.output([self.binary, *arguments], env=self.env | client)

    def account(self, catalogue: list[Json]) -> str:
        """The Authorization header of a new account."""
        return f"Bearer {machine.create_account([self.binary], self.env, catalogue)}"

    @contextmanager
    def another_node(self, *flags: str) -> Iterator["Subject"]:
        """One that has just started on the same database."""
        address = f"127.0.0.1:{machine.free_port()}"
        env, ready = self.env | {"FORGIUM_LISTEN": address}, machine.answers(f"http://{address}")
        with machine.server("another", [self.binary, "serve", *flags], ready, env=env):
            yield replace(self, connection=http.client.HTTPConnection(address, timeout=120))

    def sql(self, statement: str) -> str:
        return self.postgres.sql(statement, "bench")


def inherited() -> dict[str, str]:
    return {name: os.environ[name] for name in INHERITED if name in os.environ}


@contextmanager
def started(binary: Path, postgres: Postgres, model_ms: int = 0, /, **settings: str) -> Iterator[Subject]:
    """A node with every role on a new database, and an account with the eight capabilities."""
    with ExitStack() as stack:
        standins = machine.start_standins(stack, model_ms)
        env = machine.forgium_settings(postgres.fresh_database(), standins) | inherited() | settings
        running = machine.start_forgium(stack, [binary], env, standins)
        connection = http.client.HTTPConnection(env["FORGIUM_LISTEN"], timeout=120)
        yield Subject(binary, postgres, standins, env, running, connection)


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def once(work: Callable[[], object]) -> str:
    return f"{seconds(work) * 1e3:,.0f} ms"


def repeated(work: Callable[[int], object], times: int = 300) -> str:
    """The median and the 99th percentile, after a call that warms the caches."""
    work(times)
    numbers = iter(range(times))
    taken = sorted(seconds(lambda: work(next(numbers))) * 1e3 for _ in range(times))
    return f"{taken[times // 2]:,.1f} / {taken[(times * 99 - 1) // 100]:,.1f} ms"
