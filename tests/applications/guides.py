"""Runs the commands of docs/gitea.md and docs/django-oscar.md against those applications, and checks the answers.

tests/bench must be on PYTHONPATH.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import gitea
import machine
import oscar_shop
from corpus import forgium_dev
from machine import Failure

DOCS = Path(__file__).resolve().parents[2] / "docs"
MAX_SECONDS = 600
LEAST_PASSING = 0.95
# What `forgium chat` prints after a reply.
TRACE = re.compile(r"(?:^  · .*\n)+", re.MULTILINE)
SUMMARY = re.compile(r"(\d+) proved, (\d+) only empty, (\d+) failed, \d+ untested")


@dataclass(frozen=True)
class Followed:
    printed: str
    # The first also has all that was printed before it.
    replies: list[str]


def expect(holds: bool, what: str) -> None:
    if not holds:
        raise Failure(f"expected: {what}")
    print(f"ok: {what}")


def follow(page: str, forgium: Path, variables: dict[str, str]) -> Followed:
    """Runs the page's `sh` blocks as one script, against a new `forgium dev`."""
    script = "".join(re.findall(r"```sh\n(.*?)```", (DOCS / page).read_text(), re.DOTALL))
    started = time.monotonic()
    with forgium_dev(str(forgium), {}) as node, tempfile.TemporaryDirectory() as folder:
        env = machine.ENV | variables | {"PATH": f"{forgium.parent}:{os.environ['PATH']}"}
        env |= {"FORGIUM_AGENT_BASE_URL": node.base_url, "FORGIUM_AGENT_API_KEY": node.api_key}
        bash = ["bash", "-euo", "pipefail", "-c", f"exec 2>&1\n{script}"]
        done = subprocess.run(bash, cwd=folder, env=env, stdout=subprocess.PIPE, text=True, check=False)
    taken = time.monotonic() - started
    print(done.stdout)
    expect(done.returncode == 0, f"the commands of {page} succeed")
    expect(taken < MAX_SECONDS, f"they take under ten minutes ({taken:.0f} s)")
    proved, empty, failed = map(int, SUMMARY.findall(done.stdout)[-1])
    passing = (proved + empty) / (proved + empty + failed)
    expect(passing >= LEAST_PASSING, f"95% of the contract tests that ran pass ({passing:.1%})")
    return Followed(done.stdout, TRACE.split(done.stdout)[:-1])


def test_gitea(forgium: Path, program: Path) -> None:
    with gitea.running(program) as instance:
        followed = follow("gitea.md", forgium, {"GITEA_URL": instance.url, "GITEA_TOKEN": instance.read_token})
    count, more, repositories, webhooks, as_bob, as_alice = followed.replies
    expect(f"There are {gitea.OPEN_ISSUES} results" in count, "the count is the list's, and not the page's")
    named = re.findall(r"The \w+ page", count + more)
    expect(len(named) == gitea.OPEN_ISSUES and "31 to 45 of 45" in more, '"show more" fetches the rest')
    expect("notes" in repositories and "diary" not in repositories, "alice's repositories are her own")
    expect("/deploy" in webhooks and gitea.WEBHOOK_SECRET not in followed.printed, "a webhook has no secret")
    expect(gitea.PRIVATE_TITLE in as_bob, "bob reads his private issue")
    expect(as_alice.startswith("No results") and gitea.PRIVATE_TITLE not in as_alice, "alice does not")


def test_shop(forgium: Path, python: Path) -> None:
    with oscar_shop.running(python) as shop:
        tokens = {f"{name.upper()}_TOKEN": token for name, token in shop.tokens.items()}
        followed = follow("django-oscar.md", forgium, {"SHOP_URL": shop.url} | tokens)
    as_alice, as_bob, count, more = followed.replies
    orders = [set(re.findall(r"\b10000\d\b", reply)) for reply in (as_alice, as_bob)]
    expect(orders == [{"100001", "100002"}, {"100003"}], "each customer sees their own orders")
    expect("There are 12 results" in count and "11 to 12 of 12" in more, "the products are counted and paged")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("forgium", type=Path)
    parser.add_argument("gitea", type=Path, help="Gitea's program")
    parser.add_argument("python", type=Path, help="a Python that has requirements.txt installed")
    options = parser.parse_args()
    machine.CACHE.mkdir(parents=True, exist_ok=True)
    test_gitea(options.forgium.absolute(), options.gitea.absolute())
    test_shop(options.forgium.absolute(), options.python.absolute())


if __name__ == "__main__":
    try:
        main()
    except Failure as failure:
        sys.exit(str(failure))
