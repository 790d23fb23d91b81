"""The memory that a node takes when one account sends many of the heaviest requests at once."""

import json
import re
import threading
import urllib.error
import urllib.request
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import machine
from machine import Postgres
from subject import MESSAGES, QUESTION, Json, Rows, Subject, started

MODEL_MS = 1_000
PEOPLE = [{"person_id": f"p{n}", "name": f"Persona {n}"} for n in range(23_000)]
LARGE_RESULT = json.dumps(PEOPLE, separators=(",", ":")).encode()


class LargeHost(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["content-length"]))
        self.send_response(200)
        self.end_headers()
        self.wfile.write(LARGE_RESULT)

    def log_message(self, *_: object) -> None:
        pass


class PatientServer(ThreadingHTTPServer):
    request_queue_size = 1_024


@contextmanager
def large_host() -> Iterator[str]:
    with PatientServer(("127.0.0.1", 0), LargeHost) as server:
        threading.Thread(target=server.serve_forever).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


def flood(subject: Subject, account: str, path: str, body: Json, clients: int) -> str:
    """The node's peak memory, and how many requests ended in each way."""
    data = json.dumps(body, ensure_ascii=False, separators=(",", ":")).encode()
    headers = {"Authorization": account, "Content-Type": "application/json"}
    together = threading.Barrier(clients)

    def send(_: int) -> str:
        together.wait()
        try:
            with machine.HTTP.open(urllib.request.Request(subject.running.origin + path, data, headers)) as reply:
                return str(json.load(reply)["outcome"])
        except urllib.error.HTTPError as refusal:
            return f"with {refusal.code}"

    with ThreadPoolExecutor(clients) as pool:
        endings = Counter(pool.map(send, range(clients)))
    status = Path(f"/proc/{subject.running.groups[0]}/status").read_text()
    peak = int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) * 1024 / 1e6
    return f"{peak:,.0f} MB; " + ", ".join(f"{count:,} {ending}" for ending, count in sorted(endings.items()))


def floods(binary: Path, postgres: Postgres, scale: int) -> Rows:
    def message(text: str) -> Json:
        return {"data": {"user_id": "u1", "text": text}}

    with started(binary, postgres, MODEL_MS, FORGIUM_ALLOW_ENDPOINTS="loopback") as subject, large_host() as url:
        lookup = machine.capabilities(subject.standins)[0]
        people = {"type": "array", "maxItems": len(PEOPLE), "items": lookup["output_schema"]}
        account = subject.account([lookup | {"url": url, "output_schema": people}])
        yield "20 turns whose results are 1 MB", flood(subject, account, MESSAGES, message(QUESTION), 20 * scale)

    with started(binary, postgres, 10 * MODEL_MS) as subject:
        account, longest = f"Bearer {subject.running.api_key}", message("🚚" * 15_900 + QUESTION)
        yield "250 turns with the longest message", flood(subject, account, MESSAGES, longest, 250 * scale)

    with started(binary, postgres) as subject:
        account, zeros = f"Bearer {subject.running.api_key}", {"domain": "d", "capabilities": [0] * 2_000_000}
        yield "4 manifests of 4 MB of zeros", flood(subject, account, "/v1/capabilities/validate", zeros, 4 * scale)
