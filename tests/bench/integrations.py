"""The importers, and the MCP server as an agent calls it."""

import json
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path

import machine
from machine import Failure
from subject import Json, Rows, Subject, once, repeated

BASE_URL = "https://api.acme.com"
AS_AN_AGENT = {"accept": "application/json, text/event-stream", "mcp_protocol_version": "2025-06-18"}


def openapi_document(operations: int) -> Json:
    """Each operation lists one kind of record, which has twelve fields and refers to its owner."""
    fields = {f"field_{n}": {"type": ["string", "integer", "boolean"][n % 3]} for n in range(12)}

    def reference(name: str) -> Json:
        return {"$ref": f"#/components/schemas/{name}"}

    def path_item(number: int) -> Json:
        owner = {"name": "owner", "in": "path", "required": True, "schema": {"type": "string"}}
        page = {"name": "page", "in": "query", "schema": {"type": "integer"}}
        content = {"application/json": {"schema": {"type": "array", "items": reference(f"Record{number}")}}}
        texts = {"operationId": f"listRecords{number}", "summary": f"Lists the records of kind {number}"}
        return {"get": texts | {"parameters": [owner, page], "responses": {"200": {"content": content}}}}

    record = {"type": "object", "properties": fields | {"owner": reference("Owner")}}
    schemas = {"Owner": {"type": "object", "properties": fields}} | {f"Record{n}": record for n in range(operations)}
    return {
        "openapi": "3.1.0",
        "info": {"title": "Records"},
        "servers": [{"url": BASE_URL}],
        "security": [{"token": []}],
        "paths": {f"/owners/{{owner}}/records{n}": path_item(n) for n in range(operations)},
        "components": {"schemas": schemas, "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}},
    }


def run_import(subject: Subject, expected: int, *arguments: str | Path) -> None:
    manifest = json.loads(subject.command(*arguments, "--credential-ref", "cred_bench"))
    if len(manifest["capabilities"]) != expected:
        raise Failure(f"imported {len(manifest['capabilities'])} of {expected}")


def openapi(subject: Subject, scale: int) -> Rows:
    operations = 100 * scale
    with tempfile.NamedTemporaryFile(suffix=".json") as file:
        Path(file.name).write_text(json.dumps(openapi_document(operations)))
        convert = partial(run_import, subject, operations, "import-openapi", file.name, "--base-url", BASE_URL)
        yield "`import-openapi`, 100 operations", once(convert)


def mcp(subject: Subject, scale: int) -> Rows:
    lookup, other, *_ = machine.capabilities(subject.standins)
    tools = [lookup, *(other | {"name": f"tool_{n}"} for n in range(1, 100 * scale))]
    account = subject.account(tools)
    subject.wait_for_embeddings(account)
    settings = {"mcp": True, "limits": {"turns_per_user_minute": 1_000}}
    subject.call("PUT", "/v1/settings", settings, authorization=account)
    token = json.loads(subject.call("POST", "/v1/sessions", {"user_id": "u1"}, authorization=account))["token"]

    def ask(method: str, params: Json) -> None:
        message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        reply = subject.call("POST", "/mcp", message, authorization=f"Bearer {token}", **AS_AN_AGENT)
        if b'"result"' not in reply or b'"isError":true' in reply:
            raise Failure(f"{method}: {reply[:500]!r}")

    call = {"name": lookup["name"], "arguments": {"name": "Ana Gomez"}}
    yield "MCP server: the first page of 100 tools", repeated(lambda _: ask("tools/list", {}), 100)
    yield "MCP server: a call of one of 100 tools", repeated(lambda _: ask("tools/call", call), 100)

    origin = subject.running.origin
    importer = replace(subject, env=subject.env | {"FORGIUM_MCP_TOKEN": token, "FORGIUM_ALLOW_ENDPOINTS": origin})
    yield (
        "`import-mcp` of those 100 tools",
        once(partial(run_import, importer, len(tools), "import-mcp", f"{origin}/mcp")),
    )
