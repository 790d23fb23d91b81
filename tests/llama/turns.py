"""Runs turns through Forgium and a real llama.cpp server, beside a plain tool loop with the same model.

Two turns in each API test the wire. Then the model words a sample of tests/answers, given the right call each time.
tests/bench must be on PYTHONPATH. docs/accuracy.md explains the figures.
"""

import argparse
import hashlib
import json
import os
import secrets
import subprocess
import sys
import time
import urllib.request
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import corpus
import grading
from corpus import Json
from machine import HTTP, free_port

SAMPLE = {"seen": 40, "unseen": 20}
SAMPLING = {"temperature": 0, "max_tokens": 200}
PLAIN_SYSTEM = (
    "You are an application's assistant. Answer the user briefly, in their language, from the tools' results."
)


def post(url: str, key: str, body: Json, accept: str = "application/json") -> str:
    headers = {"Authorization": f"Bearer {key}", "Content-Type": "application/json", "Accept": accept}
    with HTTP.open(urllib.request.Request(url, json.dumps(body).encode(), headers), timeout=600) as response:
        return str(response.read().decode())


@dataclass(frozen=True)
class Llama:
    url: str
    key: str
    cache: Path

    def write(self, request: Json) -> str:
        """A call takes seconds, so each reply is kept under the hash of its request."""
        body = request | SAMPLING
        file = self.cache / hashlib.sha256(json.dumps(body).encode()).hexdigest()
        if not file.exists():
            self.cache.mkdir(exist_ok=True)
            file.write_text(post(f"{self.url}/chat/completions", self.key, body))
        return str(json.loads(file.read_text())["choices"][0]["message"].get("content") or "")


@contextmanager
def llama_server(model: Path, key: str) -> Iterator[str]:
    port, log = free_port(), model.with_suffix(".log")
    flags = f"--jinja --host 127.0.0.1 --port {port} --ctx-size 4096 --parallel 1".split()
    command, env = ["llama-server", "--model", str(model), *flags], os.environ | {"LLAMA_API_KEY": key}
    with log.open("wb") as output, subprocess.Popen(command, env=env, stdout=output, stderr=output) as server:
        try:
            while not is_healthy(port):
                if server.poll() is not None:
                    sys.exit(f"llama-server did not start; see {log}")
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.terminate()


def is_healthy(port: int) -> bool:
    with suppress(OSError), HTTP.open(f"http://127.0.0.1:{port}/health", timeout=5):
        return True
    return False


def test_wire(binary: str, llama: Llama, api: str) -> None:
    """The model picks the call too, and its answer is asked for whole and then as a stream."""
    settings = {"FORGIUM_MODEL_URL": llama.url, "FORGIUM_MODEL": "granite", "FORGIUM_MODEL_API_KEY": llama.key}
    settings |= {"FORGIUM_MODEL_EXTRA_BODY": json.dumps(SAMPLING), "FORGIUM_MODEL_TIMEOUT": "300s"}
    with corpus.forgium_dev(binary, settings | {"FORGIUM_MODEL_API": api}) as forgium:
        for view in forgium.api("GET", "/v1/capabilities")["capabilities"]:
            if view["name"] != "find_person":
                forgium.api("POST", f"/v1/capabilities/{view['id']}/disable", revision=view["revision"])
        message = {"data": {"user_id": "u1", "text": "What is the email of Juan Perez?", "locale": "en"}}
        expected = {"outcome": "answered", "capability": "find_person", "endpoint_called": True}
        for accept in "application/json", "text/event-stream":
            body = post(forgium.base_url + corpus.MESSAGES, forgium.api_key, message, accept)
            # A stream's last event holds the same body as a plain reply.
            reply = json.loads(body.strip().splitlines()[-1].removeprefix("data:"))
            print(f"{api}, {accept}: {reply['text']!r} in {reply['timing']['total_ms']} ms")
            assert expected.items() <= reply["benchmark_observation"].items(), reply


def plain_loop(llama: Llama, case: Json) -> str:
    """What the model says when it is handed the result as a tool's message, and nothing is checked."""
    *earlier, last = case["turns"]
    messages: list[Json] = [{"role": "system", "content": PLAIN_SYSTEM}]
    for turn in earlier:
        messages += [{"role": "user", "content": turn["user"]}, {"role": "assistant", "content": turn["answer"]}]
    call = last["call"] | {"arguments": json.dumps(last["call"]["arguments"], ensure_ascii=False)}
    messages += [
        {"role": "user", "content": last["user"]},
        {"role": "assistant", "tool_calls": [{"id": "c", "type": "function", "function": call}]},
        {"role": "tool", "tool_call_id": "c", "content": json.dumps(last["result"], ensure_ascii=False)},
    ]
    tool = next(it for it in corpus.CATALOGS[case["catalog"]] if it["name"] == call["name"])
    function = {"name": tool["name"], "description": tool["description"], "parameters": tool["input_schema"]}
    return llama.write({"messages": messages, "tools": [{"type": "function", "function": function}]})


def through_forgium(stage: corpus.Stage, llama: Llama, case: Json, wordings: Counter[str]) -> str:
    played = stage.play(case, llama.write)
    wordings[
        "first draft" if played.is_shown else "repair" if played.text in map(str.strip, played.drafts) else "code"
    ] += 1
    return played.text


def sample(part: str) -> list[Json]:
    gradable = [case for case in corpus.lookups(part) if grading.asked_value(case) and not case.get("dated")]
    return corpus.sample(gradable, SAMPLE[part])


def measure(label: str, part: str, reply_to: Callable[[Json], str], is_verbose: bool) -> None:
    counts: Counter[str] = Counter()
    for case in sample(part):
        reply = reply_to(case)
        faults = grading.faults(case, reply)
        counts.update(faults or ["right"])
        counts["false, raw or in the wrong language"] += bool(set(faults) - {"lacks the asked value"})
        if is_verbose and part == "seen":
            print(f"{case['id']} {case['turns'][-1]['user']!r} {faults or 'right'}\n  {reply!r}", flush=True)
    print(f"{label}, {SAMPLE[part]} {part} conversations: {dict(sorted(counts.items()))}", flush=True)


def compare(stage: corpus.Stage, llama: Llama, part: str, is_verbose: bool) -> None:
    wordings: Counter[str] = Counter()
    measure("Plain tool loop", part, lambda case: plain_loop(llama, case), is_verbose)
    measure("Forgium", part, lambda case: through_forgium(stage, llama, case, wordings), is_verbose)
    print(f"  worded by: {dict(wordings)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary")
    parser.add_argument("model", type=Path, help="a GGUF file; replies are cached beside it")
    parser.add_argument("--url", help="the base URL of a llama-server that already serves it")
    parser.add_argument("--part", choices=corpus.PARTS, help="only this part of the corpus")
    parser.add_argument("--verbose", action="store_true", help="print the replies of the seen part")
    options, key = parser.parse_args(), secrets.token_hex(16)
    with ExitStack() as stack:
        url = options.url or stack.enter_context(llama_server(options.model, key))
        llama = Llama(url, key, options.model.with_suffix(".replies"))
        for api in "chat", "responses", "anthropic":
            test_wire(options.binary, llama, api)
        stage = stack.enter_context(corpus.staged(options.binary, FORGIUM_MODEL_TIMEOUT="300s"))
        for part in [options.part] if options.part else corpus.PARTS:
            compare(stage, llama, part, options.verbose)


if __name__ == "__main__":
    main()
