"""Checks Forgium's requests, and the replies that the tests script, against the providers' own SDK types.

The argument is a JSON file that maps each API to its `requests`, `replies` and stream `events`.
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from types import UnionType
from typing import Any, Literal, Required, Union, get_args, get_origin

import anthropic
from anthropic.types import Message, MessageCreateParams, RawMessageStreamEvent
from openai.types.chat import ChatCompletion, ChatCompletionChunk, CompletionCreateParams
from openai.types.responses import Response, ResponseCreateParams, ResponseStreamEvent
from pydantic import TypeAdapter
from typing_extensions import get_type_hints, is_typeddict

TYPES: dict[str, tuple[Any, Any, Any]] = {
    "chat": (CompletionCreateParams, ChatCompletion, ChatCompletionChunk),
    "responses": (ResponseCreateParams, Response, ResponseStreamEvent),
    "anthropic": (MessageCreateParams, Message, RawMessageStreamEvent),
}


def faults(value: object, kind: Any, path: str) -> Iterator[str]:
    """Requests are TypedDicts, in which pydantic would allow unknown fields and leave lists unread."""
    origin, arguments = get_origin(kind), get_args(kind)
    if origin in (Union, UnionType):
        yield from min((list(faults(value, branch, path)) for branch in arguments), key=len)
    elif origin is Literal:
        if value not in arguments:
            yield f"{path} is not one of {arguments}"
    elif is_typeddict(kind) and isinstance(value, dict):
        yield from field_faults(value, kind, path)
    elif is_typeddict(kind):
        yield f"{path} is not an object"
    elif origin not in (None, dict):
        if not isinstance(value, list):
            yield f"{path} is not a list"
            return
        for index, item in enumerate(value):
            yield from faults(item, arguments[0], f"{path}[{index}]")
    elif not isinstance(value, origin or kind):
        yield f"{path} is not a {kind}"


def field_faults(value: dict[str, object], kind: Any, path: str) -> Iterator[str]:
    for name, hint in get_type_hints(kind, include_extras=True).items():
        origin: object = get_origin(hint)
        if origin is Required and name not in value:
            yield f"{path}.{name} is missing"
    fields = get_type_hints(kind)
    for name, member in value.items():
        if name in fields:
            yield from faults(member, fields[name], f"{path}.{name}")
        else:
            yield f"{path}.{name} is unknown"


def main() -> None:
    found: list[str] = []
    for api, wire in json.loads(Path(sys.argv[1]).read_text()).items():
        request_type, reply_type, event_type = TYPES[api]
        for request in wire["requests"]:
            found += faults(request, request_type, api)
        TypeAdapter(list[reply_type]).validate_python(wire["replies"])  # type: ignore[valid-type]
        TypeAdapter(list[event_type]).validate_python(wire["events"])  # type: ignore[valid-type]
    version = anthropic.Anthropic(api_key="none").default_headers["anthropic-version"]
    print(json.dumps({"faults": found, "anthropic_version": version}))


if __name__ == "__main__":
    main()
