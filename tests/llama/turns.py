"""Runs turns through `forgium dev` and a real llama.cpp server.

The model is tiny, so this tests the wire and not the quality of routing or wording.

Usage: python turns.py FORGIUM MODEL.gguf
"""

import json
import os
import secrets
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

HTTP = urllib.request.build_opener(urllib.request.ProxyHandler({}))
TEMPLATE = Path(__file__).parent / "tools.jinja"


@contextmanager
def running(command: list[str], **options: Any) -> Iterator[subprocess.Popen[bytes]]:
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


def start_llama(stack: ExitStack, model: Path, api_key: str) -> str:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    flags = f"--host 127.0.0.1 --port {port} --ctx-size 4096 --parallel 1 --temp 0 --predict 200".split()
    command = ["llama-server", "--model", str(model), "--chat-template-file", str(TEMPLATE), *flags]
    log = model.with_suffix(".log")
    output = stack.enter_context(log.open("wb"))
    env = os.environ | {"LLAMA_API_KEY": api_key}
    server = stack.enter_context(running(command, env=env, stdout=output, stderr=output))
    while server.poll() is None:
        with suppress(OSError), HTTP.open(f"http://127.0.0.1:{port}/health", timeout=5):
            return f"http://127.0.0.1:{port}/v1"
        time.sleep(0.2)
    sys.exit(f"llama-server did not start; see {log}")


class Forgium:
    def __init__(self, stack: ExitStack, binary: str, settings: dict[str, str]) -> None:
        data_dir = stack.enter_context(tempfile.TemporaryDirectory())
        command = [binary, "dev", "--json", "--listen", "127.0.0.1:0", "--data-dir", data_dir]
        env = {"PATH": os.environ["PATH"], "HOME": data_dir, "FORGIUM_EMBEDDING_MODEL": "none", **settings}
        process = stack.enter_context(running(command, env=env, stdout=subprocess.PIPE))
        assert process.stdout
        self.ready = json.loads(process.stdout.readline())

    def call(self, method: str, path: str, body: object = None, headers: dict[str, str] | None = None) -> str:
        usual = {"Authorization": f"Bearer {self.ready['api_key']}", "Content-Type": "application/json"}
        data = None if body is None else json.dumps(body).encode()
        request = urllib.request.Request(self.ready["base_url"] + path, data, usual | (headers or {}), method=method)
        with HTTP.open(request, timeout=300) as response:
            return str(response.read().decode())

    def keep_only(self, name: str) -> None:
        for view in json.loads(self.call("GET", "/v1/capabilities"))["capabilities"]:
            if view["name"] != name:
                self.call("POST", f"/v1/capabilities/{view['id']}/disable", None, {"If-Match": str(view["revision"])})

    def ask(self, text: str, accept: str) -> Any:
        message = {"data": {"user_id": "u1", "text": text, "locale": "en"}}
        reply = self.call("POST", "/v1/channels/http/messages", message, {"Accept": accept})
        # A stream's last event holds the same body as a plain reply.
        return json.loads(reply.strip().splitlines()[-1].removeprefix("data:"))


def main(binary: str, model: str) -> None:
    with ExitStack() as stack:
        key = secrets.token_hex(16)
        url = start_llama(stack, Path(model), key)
        settings = {"FORGIUM_MODEL_URL": url, "FORGIUM_MODEL": "smollm2", "FORGIUM_MODEL_API_KEY": key}
        forgium = Forgium(stack, binary, settings)
        forgium.keep_only("find_person")
        expected = {"outcome": "answered", "capability": "find_person", "endpoint_called": True, "model_calls": 2}
        for accept in "application/json", "text/event-stream":
            reply = forgium.ask("What is the email of Juan Perez?", accept)
            print(f"{accept}: {reply['text']!r} in {reply['timing']['total_ms']} ms")
            assert expected.items() <= reply["benchmark_observation"].items(), reply


if __name__ == "__main__":
    main(*sys.argv[1:])
