"""What the benchmarks share: processes, HTTP, a private Postgres, the rig and Forgium itself."""

import base64
import json
import os
import pwd
import resource
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
import urllib.error
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
CACHE = Path(os.environ.get("BENCH_CACHE") or Path.home() / ".cache/forgium-bench").resolve()
RIG = CACHE / "target/release/examples/rig"
HOST_TOKEN = secrets.token_hex(16)
HTTP = urllib.request.build_opener(urllib.request.ProxyHandler({}))
# All that a measured process inherits: no proxy, no provider key, no telemetry.
ENV = {
    "PATH": os.environ["PATH"],
    "LANG": "C.UTF-8",
    "NODE_ENV": "production",
    "PYTHONDONTWRITEBYTECODE": "1",
    "DISABLE_TELEMETRY": "1",
    "DO_NOT_TRACK": "1",
    "LANGSMITH_TRACING": "false",
    "OPENAI_AGENTS_DISABLE_TRACING": "1",
    "OTEL_SDK_DISABLED": "true",
    "BENCH_HOST_TOKEN": HOST_TOKEN,
}

Command = list[str | Path]
Figures = dict[str, Any]


class Failure(Exception):
    pass


# Processes and HTTP


def note(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def output(command: Command, **options: Any) -> str:
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    if done.returncode:
        raise Failure(f"{command[0]} exited with {done.returncode}: {done.stderr[-2000:]}")
    return str(done.stdout).strip()


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def http(method: str, url: str, body: object = None, headers: dict[str, str] | None = None) -> bytes:
    data = None if body is None else json.dumps(body).encode()
    request = urllib.request.Request(url, data, {"Content-Type": "application/json", **(headers or {})}, method=method)
    try:
        with HTTP.open(request, timeout=30) as response:
            return bytes(response.read())
    except urllib.error.HTTPError as error:
        raise Failure(f"{method} {url}: {error.code} {error.read()[:2000]!r}") from None


def answers(origin: str, workers: int = 1) -> Callable[[], bool]:
    """A probe that passes once /readyz has given `workers` different answers (a peer's is its pid)."""
    seen: set[bytes] = set()

    def probe() -> bool:
        seen.add(http("GET", f"{origin}/readyz"))
        return len(seen) >= workers

    return probe


@contextmanager
def server(name: str, command: Command, ready: Callable[[], object], **options: Any) -> Iterator[int]:
    """Runs a server in a process group of its own, yields the group's id, and ends the group."""
    (CACHE / "logs").mkdir(exist_ok=True)
    with open(CACHE / f"logs/{name}.log", "w+b") as log:
        process = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=True, **options
        )
        try:
            deadline = time.monotonic() + 120
            while True:
                with suppress(OSError, Failure):
                    if ready():
                        break
                if process.poll() is not None or time.monotonic() > deadline:
                    log.seek(0)
                    raise Failure(f"{name} did not start: {log.read()[-2000:].decode(errors='replace')}")
                time.sleep(0.1)
            yield process.pid
        finally:
            with suppress(ProcessLookupError, subprocess.TimeoutExpired):
                os.killpg(process.pid, signal.SIGINT)
                process.wait(15)
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()


def usage(groups: list[int]) -> tuple[float, float]:
    """The resident megabytes and the CPU seconds of every process in `groups`."""
    pages = ticks = 0
    for pid in filter(str.isdigit, os.listdir("/proc")):
        with suppress(OSError):
            if os.getpgid(int(pid)) in groups:
                fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
                pages += int(fields[21])
                ticks += int(fields[11]) + int(fields[12])
    return pages * resource.getpagesize() / 1e6, ticks / os.sysconf("SC_CLK_TCK")


# Postgres


@dataclass(frozen=True)
class Postgres:
    binaries: Path
    origin: str

    def sql(self, statement: str, database: str = "postgres") -> str:
        return output([self.binaries / "psql", "-XAtc", statement, f"{self.origin}/{database}"], env=ENV)

    def fresh_database(self) -> str:
        for statement in "DROP DATABASE IF EXISTS bench WITH (FORCE)", "CREATE DATABASE bench", "CHECKPOINT":
            self.sql(statement)
        return f"{self.origin}/bench"

    def flushed_wal(self) -> int:
        return int(self.sql("SELECT pg_current_wal_flush_lsn() - '0/0'"))


@contextmanager
def private_postgres(**variables: str) -> Iterator[Postgres]:
    places = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    if shutil.which("pg_config"):
        places.insert(0, Path(output(["pg_config", "--bindir"])))
    binaries = next((place for place in places if (place / "initdb").exists()), None)
    if binaries is None:
        raise Failure("no PostgreSQL server is installed")
    # Not /tmp, which is often in memory, where fsync costs nothing.
    with tempfile.TemporaryDirectory(prefix="forgium-bench-", dir=os.environ.get("TMPDIR", "/var/tmp")) as folder:
        options: dict[str, Any] = {"cwd": folder, "env": ENV | variables}
        if os.geteuid() == 0:
            user = pwd.getpwnam("postgres")
            os.chown(folder, user.pw_uid, user.pw_gid)
            options |= {"user": user.pw_uid, "group": user.pw_gid, "extra_groups": []}
        port, password = free_port(), secrets.token_hex(16)
        Path(folder, "password").write_text(password)
        Path(folder, "password").chmod(0o644)
        initdb = "-D data -U bench -E UTF8 -A scram-sha-256 --pwfile password".split()
        output([binaries / "initdb", *initdb], **options)
        settings = f"""--port={port} --listen_addresses=127.0.0.1 --unix_socket_directories= --fsync=on
            --synchronous_commit=on --max_connections=200 --shared_buffers=512MB --max_wal_size=8GB""".split()
        postgres = Postgres(binaries, f"postgres://bench:{password}@127.0.0.1:{port}")
        command: Command = [binaries / "postgres", "-D", "data", *settings]
        with server("postgres", command, lambda: postgres.sql("SELECT 1"), **options):
            yield postgres


# The rig


@dataclass(frozen=True)
class Running:
    origin: str
    api_key: str
    groups: list[int]


def load(running: Running, connections: int, seconds: int, ramp_ms: int) -> Figures:
    """The driver's figures, with the system's peak memory and its CPU time per turn."""
    flags = f"--url {running.origin} --connections {connections} --seconds {seconds} --ramp-ms {ramp_ms}".split()
    peak, cpu = usage(running.groups)
    driver = subprocess.Popen([RIG, "load", *flags], env={"BENCH_API_KEY": running.api_key}, stdout=subprocess.PIPE)
    try:
        while driver.poll() is None:
            peak = max(peak, usage(running.groups)[0])
            time.sleep(0.25)
    finally:
        driver.kill()
        report = driver.communicate()[0]
    if driver.returncode:
        raise Failure(f"the driver exited with {driver.returncode}")
    figures: Figures = json.loads(report)
    if not figures["turns"]:
        raise Failure(f"no turn succeeded: {figures['first_error']}")
    return figures | {"rss_mb": peak, "cpu_ms": (usage(running.groups)[1] - cpu) * 1e3 / figures["turns"]}


def prepare() -> None:
    """Builds the rig, and makes sure that a signal ends every process that was started."""
    for stop in signal.SIGTERM, signal.SIGHUP:
        signal.signal(stop, signal.default_int_handler)
    files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (files, files))
    note("building the rig")
    cargo_env = os.environ | {"CARGO_TARGET_DIR": str(CACHE / "target")}
    output(["cargo", "build", "--release", "--locked", "--examples"], cwd=HERE / "rig", env=cargo_env)


def start_standins(stack: ExitStack, delay_ms: int) -> str:
    """Starts the scripted model and host, and returns their origin."""
    port = free_port()
    origin = f"http://127.0.0.1:{port}"
    flags = f"standins --port {port} --delay-ms {delay_ms}".split()
    stack.enter_context(server("standins", [RIG, *flags], answers(origin), env=ENV))
    return origin


# Forgium


def forgium_settings(database: str, standins: str) -> dict[str, str]:
    return ENV | {
        "FORGIUM_DATABASE_URL": database,
        "FORGIUM_LISTEN": f"127.0.0.1:{free_port()}",
        "FORGIUM_MASTER_KEY": base64.b64encode(os.urandom(32)).decode(),
        "FORGIUM_MODEL_URL": f"{standins}/v1",
        "FORGIUM_MODEL": "standin",
        "FORGIUM_ALLOW_ENDPOINTS": standins,
    }


def capabilities(standins: str) -> list[dict[str, Any]]:
    return [
        {
            **{field: value for field, value in tool.items() if field != "path"},
            "method": "POST",
            "url": standins + tool["path"],
            "auth": {"type": "bearer", "credential_ref": "cred_people_api"},
            "safe_headers": {"accept": "application/json", "content-type": "application/json"},
            "business_rules": ["The backend is authoritative."],
            "examples": [],
            "side_effect": "read",
            "requires_approval": False,
            "timeout_ms": 5000,
            "retry_count": 1,
        }
        for tool in json.loads((HERE / "tools.json").read_text())
    ]


def create_account(command: Command, env: dict[str, str], catalogue: list[dict[str, Any]]) -> str:
    """Creates an account with the host's credential and `catalogue`, and returns its key."""
    origin = f"http://{env['FORGIUM_LISTEN']}"
    key: str = json.loads(output([*command, "account", "create", "bench", "--json"], env=env))["api_key"]
    headers = {"Authorization": f"Bearer {key}"}
    credential = {"auth_type": "bearer", "secret": HOST_TOKEN}
    http("PUT", f"{origin}/v1/capability-credentials/cred_people_api", credential, headers)
    if catalogue:
        http("POST", f"{origin}/v1/capabilities/import", {"domain": "people", "capabilities": catalogue}, headers)
    return key


def start_forgium(stack: ExitStack, command: Command, env: dict[str, str], standins: str) -> Running:
    origin = f"http://{env['FORGIUM_LISTEN']}"
    group = stack.enter_context(server("forgium", [*command, "serve"], answers(origin), env=env))
    return Running(origin, create_account(command, env, capabilities(standins)), [group])
