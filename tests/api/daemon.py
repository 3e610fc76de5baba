"""Starts gridlensd and calls it through curl."""

import contextlib
import dataclasses
import io
import json
import os
import re
import shlex
import signal
import socket
import subprocess
import time
import urllib.parse
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
# GRIDLENSD may put a tool such as compute-sanitizer before the program.
COMMAND = shlex.split(os.environ.get("GRIDLENSD", shlex.quote(str(ROOT / "build/gridlensd"))))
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


@dataclasses.dataclass
class Daemon:
    process: subprocess.Popen
    line: str
    url: str

    def call(self, path, body=None, *, headers=(), curl=(), **query):
        """POSTs a body (bytes, text, an array as .npy, or anything else as JSON), or GETs without one."""
        if isinstance(body, np.ndarray):
            body, headers = npy_bytes(body), (*headers, NPY)
        elif body is not None and not isinstance(body, bytes):
            body = (body if isinstance(body, str) else json.dumps(body)).encode()
        url = self.url + path + (f"{'&' if '?' in path else '?'}{urllib.parse.urlencode(query)}" if query else "")
        command = ["curl", "-sSig", "--noproxy", "*", "--max-time", "120", *curl, url]
        command += [word for header in headers for word in ("-H", header)]
        command += [] if body is None else ["--data-binary", "@-"]
        return parse_reply(subprocess.run(command, input=body, stdout=subprocess.PIPE, check=True).stdout)

    def devices(self):
        return self.call("/v1/devices").json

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
    if Path(f"/proc/{pid}/comm").read_text().strip() == "gridlensd":
        return pid
    for status in Path("/proc").glob("[0-9]*/status"):
        with contextlib.suppress(OSError):  # it has just ended, or has no daemon under it
            if f"\nPPid:\t{pid}\n" in status.read_text(errors="replace"):
                return daemon_under(int(status.parent.name))
    raise ProcessLookupError(pid)


@contextlib.contextmanager
def running(*flags, env=None, listen=("--listen", "127.0.0.1:0")):
    """A clean exit also shows that the sanitizers, if the build has them, found nothing."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GRIDLENS_")} | (
        env or {}
    )
    with subprocess.Popen(
        [*COMMAND, *listen, *flags], stderr=subprocess.PIPE, text=True, env=environment
    ) as process:
        try:
            line = process.stderr.readline()
            daemon = Daemon(process, line, re.search(r"listening on (\S+)", line)[1])
            yield daemon
            if process.poll() is None:
                daemon.wait_until_idle()
                os.kill(daemon_under(process.pid), signal.SIGTERM)
            assert process.wait(60) == 0
        finally:
            if process.poll() is None:
                with contextlib.suppress(OSError):
                    os.kill(daemon_under(process.pid), signal.SIGKILL)
            process.kill()
            print(process.stderr.read())
