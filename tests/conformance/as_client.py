"""Forgium as the suite's client: it imports the tools of a scenario's server, and calls them.

Its arguments are Forgium's binary, a stored credential and the server's URL.
"""

import json
import os
import subprocess
import sys
from typing import Any

# The tools to call, where the scenario's context does not name them.
CALLS: dict[str, dict[str, dict[str, Any]]] = {
    "tools_call": {"add_numbers": {"a": 2, "b": 3}},
    "http-standard-headers": {"test_headers": {}},
    "http-invalid-tool-headers": {"valid_tool": {"region": "us-west1"}},
}


def main(binary: str, credential: str, url: str) -> None:
    context = json.loads(os.environ.get("MCP_CONFORMANCE_CONTEXT", "{}"))
    calls = {call["name"]: call["arguments"] for call in context.get("toolCalls", [])}
    calls |= CALLS.get(os.environ["MCP_CONFORMANCE_SCENARIO"], {})
    vouched = [f"--read-only-tool={name}" for name in calls]
    command = [binary, "import-mcp", url, "--credential-ref", credential, *vouched]
    imported = subprocess.run(command, stdout=subprocess.PIPE, text=True)
    if not calls:
        return  # Listing was all, and an import that takes no tool ends with an error.

    manifest = json.loads(imported.stdout)
    for capability in manifest["capabilities"]:
        arguments = {name: value for name, value in calls[capability["mcp_tool"]].items() if value is not None}
        capability["examples"] = [{"message": "Call it", "arguments": arguments}]
    for step in ["apply", "test"]:
        subprocess.run([binary, step, "-"], input=json.dumps(manifest), text=True, check=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
