"""Starts gridlensd and calls it through curl."""

import contextlib
import dataclasses
import http.client
import io
import json
import os
import re
import shlex
import signal
import socket
import subprocess
import sys
import threading
import time
import urllib.parse
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
# GRIDLENSD may put a tool such as compute-sanitizer before the program.
PROGRAM = Path(os.environ.get("GRIDLENS_BUILD", ROOT / "build"), "gridlensd")
COMMAND = shlex.split(os.environ.get("GRIDLENSD", shlex.quote(str(PROGRAM))))
BUILD = Path(COMMAND[-1]).absolute().parent
IS_SANITIZED = "ASAN_OPTIONS" in os.environ  # the Makefile sets it for a sanitized build
NPY = "Content-Type: application/x-npy"


def refuse_constant(name):
    raise ValueError(f"a bare {name} is not JSON")


@dataclasses.dataclass
class Reply:
    status: int
    headers: dict
    content: bytes

    @property
    def json(self):
        return json.loads(self.content, parse_constant=refuse_constant)

    @property
    def array(self):
        assert self.status == 200, self.content
        return np.load(io.BytesIO(self.content))

    def problem(self, status, code):
        assert (self.status, self.headers["content-type"]) == (status, "application/problem+json"), self.content[
            :300
        ]
        assert (self.json["code"], self.json["status"]) == (code, status), self.json
        return self.json


def parse_reply(raw):
    head, content = raw.split(b"\r\n\r\n", 1)
    first, *lines = head.decode().split("\r\n")
    status = int(first.split()[1])
    if status == 100:
        return parse_reply(content)
    return Reply(status, {name.lower(): value for name, value in (line.split(": ", 1) for line in lines)}, content)


def npy_bytes(array, version=None):
    file = io.BytesIO()
    np.lib.format.write_array(file, array, version)
    return file.getvalue()


def wait_for(condition, seconds=60):
    """Gives the condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never came to pass"
        time.sleep(0.01)
    return value


@dataclasses.dataclass
class Daemon:
    process: subprocess.Popen
    line: str
    url: str
    token: str | None = None
    curl: tuple = ()  # flags for every call
    log: list = dataclasses.field(default_factory=list)  # the lines after the first, as they come
    exit_status: int = 0  # that it should end with

    @property
    def credentials(self):
        return {"Authorization": f"Bearer {self.token}"} if self.token else {}

    def as_user(self, token):
        return dataclasses.replace(self, token=token)

    def call(self, path, body=None, *, headers=(), curl=(), **query):
        """POSTs a body (bytes, text, an array as .npy, or anything else as JSON), or GETs without one."""
        if isinstance(body, np.ndarray):
            body, headers = npy_bytes(body), (*headers, NPY)
        elif body is not None and not isinstance(body, bytes):
            body = (body if isinstance(body, str) else json.dumps(body)).encode()
        url = self.url + path + (f"{'&' if '?' in path else '?'}{urllib.parse.urlencode(query)}" if query else "")
        command = ["curl", "-sSig", "--noproxy", "*", "--max-time", "120", *self.curl, *curl, url]
        headers = [*headers, *(f"{name}: {value}" for name, value in self.credentials.items())]
        command += [word for header in headers for word in ("-H", header)]
        command += [] if body is None else ["--data-binary", "@-"]
        return parse_reply(subprocess.run(command, input=body, stdout=subprocess.PIPE, check=True).stdout)

    def devices(self):
        return self.call("/v1/devices").json

    def metrics(self):
        """By name and labels, without the gridlens_ before them."""
        lines = self.call("/metrics").content.decode()
        return {name: float(value) for name, value in re.findall(r"^gridlens_(\S+) (\S+)$", lines, re.M)}

    def logged(self, pattern):
        """Waits for a line of the log, and gives the match."""
        return wait_for(lambda: next(filter(None, (re.search(pattern, line) for line in self.log)), None))

    def serving_pid(self):
        return self.devices()["pid"]

    def client(self):
        """A kept connection, through Python's own client."""
        return contextlib.closing(http.client.HTTPConnection(urllib.parse.urlsplit(self.url).netloc, timeout=60))

    def connect(self):
        address = urllib.parse.urlsplit(self.url)
        return socket.create_connection((address.hostname, address.port), timeout=60)

    def wait_until_idle(self):
        """Fails unless every request gives back its memory and its backend."""
        for _ in range(200):
            state = self.devices()
            if not any(
                each["requests"] or each["memory"]["used_bytes"] for each in [state["cpu"], *state["devices"]]
            ):
                return
            time.sleep(0.05)
        raise AssertionError(f"still held: {state}")


def daemon_under(pid):
    """The topmost gridlensd from this process down. A tool that starts it passes no signal on."""
    if Path(f"/proc/{pid}/comm").read_text().startswith("gridlensd"):
        return pid
    for status in Path("/proc").glob("[0-9]*/status"):
        with contextlib.suppress(OSError):  # it has just ended, or has no daemon under it
            if f"\nPPid:\t{pid}\n" in status.read_text(errors="replace"):
                return daemon_under(int(status.parent.name))
    raise ProcessLookupError(pid)


@contextlib.contextmanager
def running(
    *flags, env=None, listen=("--listen", "127.0.0.1:0"), command=COMMAND, restarts=0, reads_log=True, **caller
):
    """A clean exit, with no more restarts than expected, also shows that the sanitizers found nothing."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GRIDLENS_")} | (
        env or {}
    )
    with subprocess.Popen(
        [*command, *listen, *flags], stderr=subprocess.PIPE, text=True, env=environment
    ) as process:
        log = []
        reader = threading.Thread(target=log.extend, args=[process.stderr if reads_log else ()])
        try:
            line = process.stderr.readline()
            reader.start()
            url = re.search(r"listening on (\S+)", line)[1]
            if url.startswith("unix:"):
                url, caller["curl"] = "http://localhost", ("--unix-socket", url.removeprefix("unix:"))
            daemon = Daemon(process, line, url, log=log, **caller)
            yield daemon
            if process.poll() is None:
                daemon.wait_until_idle()
                assert restarts is None or daemon.metrics()["restarts_total"] == restarts
                os.kill(daemon_under(process.pid), signal.SIGTERM)
            assert process.wait(60) == daemon.exit_status
        finally:
            if process.poll() is None:
                with contextlib.suppress(OSError):
                    os.kill(daemon_under(process.pid), signal.SIGKILL)
            process.kill()
            reader.join()
            print("".join(line for line in log if not line.startswith("time=")), end="", file=sys.stderr)
