"""What a user waits for with a real model: calls, prompt tokens and the time to the first word.

The turn benchmark's conversation is played through Forgium, and through a plain tool loop that sends what the fastest
peer sends. tests/bench must be on PYTHONPATH.
"""

import argparse
import json
import secrets
import statistics
import time
import urllib.request
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import corpus
import machine
from corpus import Json
from routing import Forgium
from turns import SAMPLING, llama_server, post

CONVERSATIONS = [
    ["Ana Gomez", "Luis Ortega", "Marta Silva", "Peter Novak", "Ines Duarte"],
    ["Carla Rossi", "Tom Baker", "Julia Mendez", "Omar Haddad", "Nina Berg"],
]


@dataclass
class Waited:
    model_calls: int
    prompt_tokens: int
    first_word_seconds: float
    reply: str


def email_of(name: str) -> str:
    return f"{name.lower().replace(' ', '.')}@example.com"


def events(url: str, key: str, body: Json) -> Iterator[Json]:
    headers = {"Authorization": f"Bearer {key}", "Content-Type": "application/json", "Accept": "text/event-stream"}
    with machine.HTTP.open(urllib.request.Request(url, json.dumps(body).encode(), headers), timeout=600) as response:
        yield from (json.loads(line.removeprefix(b"data:")) for line in response if line.startswith(b"data: {"))


def through_forgium(forgium: Forgium, names: list[str]) -> Iterator[Waited]:
    for name in names:
        message = {"conversation_id": names[0], "data": {"user_id": "u1", "text": f"What is the email of {name}"}}
        started, first_word = time.perf_counter(), 0.0
        for event in events(forgium.base_url + corpus.MESSAGES, forgium.api_key, message):
            if not event.get("text"):  # A trace, or the withdrawal of the text so far.
                first_word = 0.0 if "text" in event else first_word
            elif not first_word:
                first_word = time.perf_counter() - started
        usage = forgium.api("GET", f"/v1/runs/{event['run_id']}")["usage"]
        yield Waited(usage["model_calls"], usage["input_tokens"], first_word, event["text"])


def peers_tools() -> list[Json]:
    def function(tool: Json) -> Json:
        description = f"{tool['description']} {tool['when_to_use']}"
        return {"name": tool["name"], "description": description, "parameters": tool["input_schema"]}

    tools = json.loads((machine.HERE / "tools.json").read_text())
    return [{"type": "function", "function": function(tool)} for tool in tools]


def plain_loop(url: str, key: str, names: list[str]) -> Iterator[Waited]:
    url = f"{url}/chat/completions"
    messages: list[Json] = [{"role": "system", "content": (machine.HERE / "prompt.txt").read_text()}]
    for name in names:
        messages.append({"role": "user", "content": f"What is the email of {name}"})
        started = time.perf_counter()
        chosen = json.loads(post(url, key, SAMPLING | {"messages": messages, "tools": peers_tools()}))
        message, tokens = chosen["choices"][0]["message"], chosen["usage"]["prompt_tokens"]
        messages.append(message)
        if not message.get("tool_calls"):
            yield Waited(1, tokens, time.perf_counter() - started, message["content"])
            continue
        person = json.dumps({"person_id": "person_1", "name": name, "email": email_of(name)})
        messages.append({"role": "tool", "tool_call_id": message["tool_calls"][0]["id"], "content": person})
        streamed = {"messages": messages, "stream": True, "stream_options": {"include_usage": True}}
        reply, first_word = "", 0.0
        for chunk in events(url, key, SAMPLING | streamed):
            reply += "".join(choice["delta"].get("content") or "" for choice in chunk["choices"])
            if reply and not first_word:
                first_word = time.perf_counter() - started
        messages.append({"role": "assistant", "content": reply})
        yield Waited(2, tokens + chunk["usage"]["prompt_tokens"], first_word, reply)


def report(label: str, turns: list[Waited]) -> None:
    for turn in turns:
        machine.note(f"{label}: {turn}")
    names = [name for conversation in CONVERSATIONS for name in conversation]
    right = sum(email_of(name) in turn.reply for name, turn in zip(names, turns, strict=True))
    calls, tokens = (statistics.mean(getattr(it, part) for it in turns) for part in ("model_calls", "prompt_tokens"))
    first_word = statistics.median(it.first_word_seconds for it in turns)
    print(f"| {label} | {calls:.1f} | {tokens:,.0f} | {first_word:.1f} s | {right} of {len(turns)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary")
    parser.add_argument("model", type=Path, help="a GGUF file")
    options, key = parser.parse_args(), secrets.token_hex(16)
    machine.prepare()
    print("| | Model calls | Prompt tokens | First word | Right |\n| --- | ---: | ---: | ---: | ---: |")
    with ExitStack() as stack:
        url, host = stack.enter_context(llama_server(options.model, key)), machine.start_standins(stack, 0)
        settings = {"FORGIUM_MODEL_URL": url, "FORGIUM_MODEL": "granite", "FORGIUM_MODEL_API_KEY": key}
        settings |= {"FORGIUM_MODEL_EXTRA_BODY": json.dumps(SAMPLING), "FORGIUM_MODEL_TIMEOUT": "300s"}
        forgium = stack.enter_context(corpus.forgium_dev(options.binary, settings))
        credential = {"auth_type": "bearer", "secret": machine.HOST_TOKEN}
        forgium.api("PUT", "/v1/capability-credentials/cred_people_api", credential)
        forgium.load(machine.capabilities(host))
        report("Forgium", [turn for names in CONVERSATIONS for turn in through_forgium(forgium, names)])
        report("A plain tool loop", [turn for names in CONVERSATIONS for turn in plain_loop(url, key, names)])


if __name__ == "__main__":
    main()
