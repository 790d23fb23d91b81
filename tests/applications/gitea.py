"""A Gitea from conda-forge, filled through its own API.

The organisation acme has the repository shop, with 45 open issues and a webhook. alice owns it. bob has a private
repository, diary.
"""

import base64
import json
import os
import pwd
import secrets
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import machine

OPEN_ISSUES = 45
PRIVATE_TITLE = "Ask for a raise"
WEBHOOK_SECRET = secrets.token_hex(12)
SHOP = "/repos/acme/shop"
CONFIGURATION = """
WORK_PATH = {folder}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
DISABLE_GIT_HOOKS = true
[webhook]
ALLOWED_HOST_LIST = loopback
[cron.update_checker]
ENABLED = false
"""


@dataclass(frozen=True)
class Gitea:
    url: str
    # An administrator's, which can only read.
    read_token: str
    write_token: str

    def send(self, user: str, method: str, path: str, **body: object) -> Any:
        headers = {"Authorization": f"token {self.write_token}", "Sudo": user}
        return json.loads(machine.http(method, f"{self.url}/api/v1{path}", body or None, headers) or "null")


@contextmanager
def running(program: Path) -> Iterator[Gitea]:
    with tempfile.TemporaryDirectory() as folder:
        port = machine.free_port()
        Path(folder, "app.ini").write_text(CONFIGURATION.format(folder=folder, port=port))
        options: dict[str, Any] = {"cwd": folder, "env": machine.ENV | {"HOME": folder}}
        if os.geteuid() == 0:  # Gitea refuses to run as root, and nobody else may be able to reach the program.
            user, program = pwd.getpwnam("nobody"), Path(shutil.copy(program, folder))
            for path in folder, Path(folder, "app.ini"):
                os.chown(path, user.pw_uid, user.pw_gid)
            options |= {"user": user.pw_uid, "group": user.pw_gid, "extra_groups": []}
            options["env"] |= {"USER": user.pw_name}
        gitea: machine.Command = [program, "--config", f"{folder}/app.ini"]

        def run(arguments: str) -> str:
            return machine.output([*gitea, *arguments.split()], **options).splitlines()[-1]

        run("migrate")
        run("admin user create --admin --username root --email root@example.com --random-password")
        token = "admin user generate-access-token --username root --raw --token-name"
        readable = "activitypub admin issue misc notification organization package repository user".split()
        tokens = run(f"{token} read --scopes {','.join(f'read:{it}' for it in readable)}"), run(f"{token} write")
        url = f"http://127.0.0.1:{port}"
        with machine.server("gitea", [*gitea, "web"], lambda: machine.http("GET", f"{url}/api/healthz"), **options):
            instance = Gitea(url, *tokens)
            fill(instance)
            yield instance


def fill(gitea: Gitea) -> None:
    for name in "alice", "bob":
        account = {"username": name, "email": f"{name}@example.com", "password": secrets.token_hex(12)}
        gitea.send("root", "POST", "/admin/users", **account, must_change_password=False)
    post, put = partial(gitea.send, "alice", "POST"), partial(gitea.send, "alice", "PUT")
    post("/orgs", username="acme")
    post("/orgs/acme/repos", name="shop", auto_init=True, default_branch="main", license="MIT")
    post("/user/repos", name="notes")
    for path in f"{SHOP}/collaborators/bob", f"{SHOP}/topics/commerce":
        put(path, permission="write")
    for path in "/user/following/bob", "/user/starred/acme/shop", "/orgs/acme/public_members/alice":
        put(path)
    gitea.send("bob", "PUT", "/user/following/alice")
    add_pull_request(gitea)
    add_issues(gitea)
    add_settings(gitea)
    gitea.send("bob", "POST", "/user/repos", name="diary", private=True)
    gitea.send("bob", "POST", "/repos/bob/diary/issues", title=PRIVATE_TITLE)


def add_pull_request(gitea: Gitea) -> None:
    post = partial(gitea.send, "alice", "POST")
    content = base64.b64encode(b"Free above 50 euros.\n").decode()
    post(f"{SHOP}/contents/shipping.md", content=content, branch="main", new_branch="shipping")
    post(f"{SHOP}/pulls", title="Explain shipping", head="shipping", base="main")
    remark = {"path": "shipping.md", "body": "Before or after tax?", "new_position": 1}
    gitea.send("bob", "POST", f"{SHOP}/pulls/1/reviews", event="COMMENT", body="One question.", comments=[remark])
    post(f"{SHOP}/statuses/main", state="success", context="tests")
    post(f"{SHOP}/releases", tag_name="v1", name="First release", target_commitish="main")
    post(f"{SHOP}/wiki/new", title="Home", content_base64=content)


def add_issues(gitea: Gitea) -> None:
    post = partial(gitea.send, "alice", "POST")
    post(f"{SHOP}/labels", name="bug", color="#ee0701")
    post("/orgs/acme/labels", name="urgent", color="#fbca04")
    post(f"{SHOP}/milestones", title="Spring")
    pages = "basket checkout search login invoice wishlist catalogue account returns".split()
    faults = ["is slow", "loses its input", "has a typo", "is blank on phones", "shows the wrong price"]
    for title in [f"The {page} page {fault}" for page in pages for fault in faults][:OPEN_ISSUES]:
        gitea.send("bob", "POST", f"{SHOP}/issues", title=title)
    post(f"{SHOP}/issues/1/labels", labels=[1])
    post(f"{SHOP}/issues/1/comments", body="Before tax.")
    post(f"{SHOP}/issues/1/reactions", content="+1")
    post(f"{SHOP}/issues/1/times", time=1_800)


def add_settings(gitea: Gitea) -> None:
    post = partial(gitea.send, "alice", "POST")
    # It is inactive, so nothing is ever sent to it.
    target = {"url": f"{gitea.url}/deploy", "content_type": "json", "secret": WEBHOOK_SECRET}
    for owner in SHOP, "/orgs/acme", "/user":
        post(f"{owner}/hooks", type="gitea", active=False, config=target, authorization_header=WEBHOOK_SECRET)
        post(f"{owner}/actions/variables/REGION", value="europe")
    post(f"{SHOP}/branch_protections", rule_name="main")
    post(f"{SHOP}/tag_protections", name_pattern="v*", whitelist_usernames=["alice"])
