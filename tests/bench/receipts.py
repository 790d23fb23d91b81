"""Measures image extraction through the chat API of a running Forgium.

FOLDER holds images and a labels.jsonl of {"file", "supplier", "issued_at", "total"}, where a
line may also give the user's "locale". The script publishes a capability whose endpoint it serves
itself, on loopback, and compares the arguments that arrive there with the labels. It takes
FORGIUM_AGENT_BASE_URL and an admin FORGIUM_AGENT_API_KEY, of an account that has no other capability
for images.
"""

import argparse
import base64
import json
import os
import statistics
import threading
import time
import urllib.request
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from typing import Any

Json = dict[str, Any]

FIELDS: Json = {
    "total": {"type": "number", "description": "Final document total."},
    "issued_at": {"type": "string", "maxLength": 40, "description": "Issue date shown on the document."},
    "supplier": {"type": "string", "maxLength": 200, "description": "Supplier or issuer name shown on the document."},
}
CREDENTIAL = "cred_receipts_bench"
received: list[Json] = []


@dataclass(frozen=True)
class Trial:
    label: Json
    read: Json
    seconds: float


class Host(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        received.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        self.send_response(204)
        self.end_headers()

    def log_message(self, *_: object) -> None:
        pass


def api(method: str, path: str, body: Json | None = None, revision: int | None = None) -> Json:
    headers = {"Authorization": f"Bearer {os.environ['FORGIUM_AGENT_API_KEY']}", "Content-Type": "application/json"}
    if revision is not None:
        headers["If-Match"] = str(revision)
    data = None if body is None else json.dumps(body).encode()
    request = urllib.request.Request(os.environ["FORGIUM_AGENT_BASE_URL"] + path, data, headers, method=method)
    with urllib.request.urlopen(request) as response:
        reply: Json = json.loads(response.read() or "{}")
        return reply


def publish(port: int) -> Json:
    """No field is required, so that whatever was read reaches the endpoint."""
    schema = {"type": "object", "additionalProperties": False, "properties": FIELDS}
    capability = {
        "name": "measure_receipt",
        "description": "Takes the fields of a receipt.",
        "when_to_use": "Use when the user sends a receipt.",
        "method": "POST",
        "url": f"http://127.0.0.1:{port}/receipt",
        "auth": {"type": "bearer", "credential_ref": CREDENTIAL},
        "input_schema": schema,
        "output_schema": schema,
        "image_interpretation": {"document_kinds": ["invoice", "receipt"], "extraction_schema": schema},
        "side_effect": "read",
        "requires_approval": False,
        "timeout_ms": 5000,
        "retry_count": 0,
    }
    api("PUT", f"/v1/capability-credentials/{CREDENTIAL}", {"auth_type": "bearer", "secret": os.urandom(16).hex()})
    return api("POST", "/v1/capabilities", {"domain": "bench", "capability": capability})


def send(folder: Path, label: Json) -> Trial:
    image = {"media_type": "image/jpeg", "base64": base64.b64encode((folder / label["file"]).read_bytes()).decode()}
    received.clear()
    started = time.perf_counter()
    data = {"user_id": "bench", "image": image} | ({"locale": label["locale"]} if "locale" in label else {})
    conversation = {"conversation_id": os.urandom(8).hex()}
    reply = api("POST", "/v1/channels/http/messages", conversation | {"data": data})
    seconds = time.perf_counter() - started
    if reply["outcome"] != "clarification":
        return Trial(label, received[0] if received else {}, seconds)
    # A question about the date holds the other fields back. It is answered, and the date counts as missed.
    answer = {"user_id": "bench", "text": label["issued_at"]}
    api("POST", "/v1/channels/http/messages", conversation | {"data": answer})
    read = received[0] if received else {}
    return Trial(label, {name: value for name, value in read.items() if name != "issued_at"}, seconds)


def comparable(value: str | float) -> str:
    return "".join(filter(str.isalnum, value.lower())) if isinstance(value, str) else f"{value:.2f}"


def report(trials: list[Trial]) -> None:
    seconds = [trial.seconds for trial in trials]
    print(f"{len(trials)} images, mean {statistics.mean(seconds):.2f} s, longest {max(seconds):.2f} s")
    for field in FIELDS:
        given = [trial for trial in trials if field in trial.read]
        right = sum(comparable(trial.read[field]) == comparable(trial.label[field]) for trial in given)
        precision, recall = right / max(len(given), 1), right / len(trials)
        print(f"  {field:10} precision {precision:6.1%}  recall {recall:6.1%}  ({right} right of {len(given)} given)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    folder = parser.parse_args().folder
    labels = [json.loads(line) for line in (folder / "labels.jsonl").read_text().splitlines()]

    host = HTTPServer(("127.0.0.1", 0), Host)
    threading.Thread(target=host.serve_forever, daemon=True).start()
    view = publish(host.server_port)
    try:
        trials = [send(folder, label) for label in labels]
    finally:
        api("DELETE", f"/v1/capabilities/{view['id']}", revision=view["revision"])
        api("DELETE", f"/v1/capability-credentials/{CREDENTIAL}")
    report(trials)


if __name__ == "__main__":
    main()
