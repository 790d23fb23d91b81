"""Plays the conversations of tests/answers through a `forgium dev`, with a scripted model and host."""

import json
import os
import random
import subprocess
import tempfile
import threading
import uuid
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from typing import Any

from routing import Forgium

Json = dict[str, Any]
# From the body of a request for an answer to the model's words.
Writer = Callable[[Json], str]

FOLDER = Path(__file__).resolve().parent.parent / "answers"
CATALOGS: dict[str, list[Json]] = json.loads((FOLDER / "catalogs.json").read_bytes())
UNSEEN = {"clinica", "freight"}
PARTS = ["seen", "unseen"]
MESSAGES = "/v1/channels/http/messages"


def read_lines(file: Path) -> list[Json]:
    return [json.loads(line) for line in file.read_bytes().splitlines() if line.strip()]


def part_of(case: Json) -> str:
    return PARTS[case["catalog"] in UNSEEN]


def cases(part: str) -> list[Json]:
    return [case for case in read_lines(FOLDER / "cases.jsonl") if part_of(case) == part]


def lookups(part: str) -> list[Json]:
    """The cases whose last turn has a result. In the others, the model only talks."""
    return [case for case in cases(part) if case["turns"][-1]["call"]]


def sample(population: list[Json], size: int) -> list[Json]:
    """Always the same ones, in the corpus's order, so that each catalogue is loaded once."""
    return sorted(random.Random(1).sample(population, size), key=population.index)


def saying(words: str) -> Writer:
    return lambda _: words


@dataclass
class Played:
    """One turn: its script, and then what happened."""

    turn: Json
    write: Writer
    was_called: bool = False
    requests: list[Json] = field(default_factory=list)
    drafts: list[str] = field(default_factory=list)
    text: str = ""
    outcome: str = ""

    @property
    def is_shown(self) -> bool:
        """Whether the first draft reached the user. A template that is refused always gets a second request."""
        if len(self.drafts) != 1 or self.outcome == "failed":
            return False
        draft = self.drafts[0]
        return "{{" in draft or "{%" in draft or draft.split() == self.text.split()

    def respond(self, path: str, request: Json) -> object:
        if path.startswith("/host"):
            self.was_called = True
            return self.turn["result"]
        if self.turn["call"] and not self.was_called:
            call = self.turn["call"] | {"arguments": json.dumps(self.turn["call"]["arguments"])}
            message = {"tool_calls": [{"id": "c", "type": "function", "function": call}]}
            return {"choices": [{"message": message, "finish_reason": "tool_calls"}]}
        self.requests.append(request)
        self.drafts.append(self.write(request))
        return {"choices": [{"message": {"content": self.drafts[-1]}, "finish_reason": "stop"}]}


class StandIns(HTTPServer):
    playing: Played


class Handler(BaseHTTPRequestHandler):
    server: StandIns

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        reply = json.dumps(self.server.playing.respond(self.path, request)).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(reply)

    def log_message(self, *_: object) -> None:
        pass


def prepared(capability: Json, host: str, is_hidden: bool) -> Json:
    """Its arguments need no provenance, so that every true call is sent and only answers are measured."""
    schema = capability["input_schema"]
    inputs = {name: it | {"x-model-chooses": True} for name, it in schema["properties"].items()}
    changes = {"url": capability["url"].replace("HOST", host), "input_schema": schema | {"properties": inputs}}
    return capability | changes | ({"result_visibility": "hidden"} if is_hidden else {})


@dataclass
class Stage:
    forgium: Forgium
    standins: StandIns
    loaded: tuple[str, bool] | None = None

    def play(self, case: Json, write: Writer, is_hidden: bool = False) -> Played:
        """The last turn, which `write` words. Those before it get their true answers."""
        self.load(case["catalog"], is_hidden)
        conversation = uuid.uuid4().hex
        *earlier, last = case["turns"]
        for played in [*(Played(turn, saying(turn["answer"])) for turn in earlier), Played(last, write)]:
            self.standins.playing = played
            data = {"user_id": "u1", "text": played.turn["user"], "locale": case["locale"]}
            reply = self.forgium.api("POST", MESSAGES, {"conversation_id": conversation, "data": data})
            played.text, played.outcome = reply["text"], reply["outcome"]
        return played

    def load(self, catalog: str, is_hidden: bool) -> None:
        if self.loaded != (catalog, is_hidden):
            host = f"http://127.0.0.1:{self.standins.server_port}/host"
            self.forgium.load([prepared(it, host, is_hidden) for it in CATALOGS[catalog]])
            self.loaded = catalog, is_hidden


@contextmanager
def forgium_dev(program: str, settings: dict[str, str]) -> Iterator[Forgium]:
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        os.chmod(folder, 0o711)  # Under root, Postgres runs as another user.
        command = [program, "dev", "--json", "--data-dir", f"{folder}/data", "--listen", "127.0.0.1:0"]
        env = {"PATH": os.environ["PATH"], "HOME": folder, "RUST_LOG": "error", "FORGIUM_EMBEDDING_MODEL": "none"}
        process = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, env=env | settings))
        stack.callback(process.terminate)
        assert process.stdout
        ready = json.loads(process.stdout.readline())
        yield Forgium(program, ready["base_url"], ready["api_key"], {})


@contextmanager
def staged(program: str, **settings: str) -> Iterator[Stage]:
    standins = StandIns(("127.0.0.1", 0), Handler)
    threading.Thread(target=standins.serve_forever, daemon=True).start()
    model = {"FORGIUM_MODEL": "scripted", "FORGIUM_MODEL_URL": f"http://127.0.0.1:{standins.server_port}/model"}
    with forgium_dev(program, model | settings) as forgium:
        forgium.api("PUT", "/v1/capability-credentials/cred_people_api", {"auth_type": "bearer", "secret": "x" * 16})
        yield Stage(forgium, standins)
