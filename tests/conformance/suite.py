"""Runs the scenarios of the official MCP conformance suite that apply to Forgium, as a server and as a client.

Its arguments are Forgium's binary and the suite's program. tests/bench must be on PYTHONPATH.
docs/development.md says which scenarios are left out, and why.
"""

import os
import subprocess
import sys
import threading
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

from routing import CREDENTIAL, Forgium, start

OLD, NEW = "2025-11-25", "2026-07-28"
IN_BOTH = ["tools-list", "tools-call-simple-text", "tools-call-error", "dns-rebinding-protection"]
AS_A_SERVER = {
    OLD: [*IN_BOTH, "server-initialize", "ping"],
    NEW: [*IN_BOTH, "server-stateless", "caching", "http-header-validation"],
}
AS_A_CLIENT = {
    OLD: ["tools_call"],
    NEW: [
        "tools_call",
        "request-metadata",
        "http-standard-headers",
        "http-custom-headers",
        "http-invalid-tool-headers",
        "json-schema-ref-no-deref",
    ],
}
HERE = Path(__file__).parent


def start_gateway(forgium: Forgium, token: str) -> str:
    """The suite cannot send a token, so this adds one. It is also the host of the tools."""

    class Gateway(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            if self.path != "/mcp":
                self.answer(200 if self.path == "/test_simple_text" else 500, "application/json", b'{"ok": true}')
                return
            connection = HTTPConnection(urlsplit(forgium.base_url).netloc)
            connection.request(self.command, "/mcp", body, dict(self.headers) | {"Authorization": f"Bearer {token}"})
            reply = connection.getresponse()
            self.answer(reply.status, reply.getheader("Content-Type", "text/plain"), reply.read())

        do_GET = do_DELETE = do_POST

        def answer(self, status: int, media_type: str, body: bytes) -> None:
            self.send_response(status)
            self.send_header("Content-Type", media_type)
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_: object) -> None:
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Gateway)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}"


def offer_tools(forgium: Forgium) -> str:
    """Gives the URL at which the tools that the suite expects are served."""
    gateway = start_gateway(forgium, forgium.api("POST", "/v1/sessions", {"user_id": "suite"})["token"])
    forgium.api("PUT", "/v1/settings", {"mcp": True, "allowed_origins": [gateway]})
    about = {
        "description": "A tool that the suite calls.",
        "when_to_use": "Use when the suite asks.",
        "input_schema": {"type": "object", "additionalProperties": False, "properties": {}},
    }
    names = ["test_simple_text", "test_error_handling"]
    forgium.load([about | {"name": name, "url": f"{gateway}/{name}"} for name in names])
    return f"{gateway}/mcp"


def main(binary: str, suite: str) -> int:
    os.environ["FORGIUM_EMBEDDING_MODEL"] = "none"
    failures = 0
    with start(binary, is_scripted=False) as forgium:
        environment = os.environ | {
            "FORGIUM_AGENT_BASE_URL": forgium.base_url,
            "FORGIUM_AGENT_API_KEY": forgium.api_key,
            "FORGIUM_ALLOW_ENDPOINTS": "loopback",
        }
        client = f"{sys.executable} {HERE / 'as_client.py'} {binary} {CREDENTIAL}"
        for role, scenarios in [
            (["server", "--url", offer_tools(forgium)], AS_A_SERVER),
            (["client", "--command", client], AS_A_CLIENT),
        ]:
            for version, names in scenarios.items():
                for name in names:
                    command = [suite, *role, "--spec-version", version, "--scenario", name]
                    command += ["--expected-failures", str(HERE / "expected-failures.yaml")]
                    ran = subprocess.run(command, env=environment, capture_output=True, text=True)
                    printed = ran.stdout + ran.stderr
                    summary = next((line for line in printed.splitlines() if line.startswith("Passed:")), "")
                    has_failed = ran.returncode != 0 or summary.startswith("Passed: 0/")
                    print(role[0], version, name, printed if has_failed else summary, flush=True)
                    failures += has_failed
    return failures


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
