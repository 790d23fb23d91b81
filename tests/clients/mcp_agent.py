"""Lists the tools and calls one through the official Python SDK, in each era of the protocol.

Its arguments are the URL and a session token.
"""

import asyncio
import json
import sys
from typing import Any, Literal

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client


async def visit(url: str, token: str, mode: Literal["auto", "legacy"]) -> dict[str, Any]:
    async with (
        httpx2.AsyncClient(headers={"Authorization": f"Bearer {token}"}) as http,
        Client(streamable_http_client(url, http_client=http), mode=mode) as client,
    ):
        listed = await client.list_tools()
        result = await client.call_tool("lookup_person", {"name": "Ana"})
        return {
            "version": client.protocol_version,
            "inputs": {tool.name: list(tool.input_schema["properties"]) for tool in listed.tools},
            "told": result.structured_content,
        }


if __name__ == "__main__":
    url, token = sys.argv[1:]
    print(json.dumps([asyncio.run(visit(url, token, "auto")), asyncio.run(visit(url, token, "legacy"))]))
