"""A django-oscar-api shop from PyPI, with twelve products, two orders of alice's and one of bob's."""

import json
import secrets
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import machine

PROJECT = Path(__file__).resolve().parent / "shop"


@dataclass(frozen=True)
class Shop:
    url: str
    # Each customer's own.
    tokens: dict[str, str]


@contextmanager
def running(python: Path) -> Iterator[Shop]:
    with tempfile.TemporaryDirectory() as folder:
        settings = {"DJANGO_SETTINGS_MODULE": "settings", "SHOP_SECRET_KEY": secrets.token_hex(32)}
        options: dict[str, Any] = {"cwd": folder, "env": machine.ENV | settings | {"PYTHONPATH": str(PROJECT)}}
        tokens = json.loads(machine.output([python, PROJECT / "fill.py"], **options))
        address = f"127.0.0.1:{machine.free_port()}"
        command: machine.Command = [python, "-m", "django", "runserver", "--noreload", "--skip-checks", address]
        with machine.server("shop", command, lambda: machine.http("GET", f"http://{address}/api/"), **options):
            yield Shop(f"http://{address}", tokens)
