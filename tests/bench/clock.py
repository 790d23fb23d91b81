"""Runs Forgium on the day that the corpora take to be today, so that "yesterday" has the labelled meaning."""

import datetime
from collections.abc import Iterator
from contextlib import contextmanager

import machine

TODAY = datetime.datetime(2027, 1, 4, 12, tzinfo=datetime.UTC)


@contextmanager
def on_the_corpus_day() -> Iterator[dict[str, str]]:
    """The settings for such a node. Forgium takes its time from the database, so Postgres gets the same clock."""
    offset = (TODAY - datetime.datetime.now(datetime.UTC)).total_seconds()
    # `faketime` would stay as the parent and pass no signal on, so only its variables are taken.
    printed = machine.output(["faketime", "-m", "-f", f"{offset:+.0f}", "env"], env=machine.ENV)
    variables = dict(line.split("=", 1) for line in printed.splitlines())
    clock = {name: variables[name] for name in ("FAKETIME", "LD_PRELOAD")} | {"FAKETIME_DONT_FAKE_MONOTONIC": "1"}
    machine.CACHE.mkdir(parents=True, exist_ok=True)
    with machine.private_postgres(**clock) as postgres:
        yield clock | {"FORGIUM_DATABASE_URL": postgres.fresh_database()}
