"""Starts servers, makes requests, and times them with bench_client."""

import contextlib
import dataclasses
import functools
import hashlib
import io
import itertools
import json
import os
import re
import secrets
import subprocess
import tempfile
import urllib.request
from pathlib import Path

import numpy as np
import orjson

BUILD = Path(os.environ.get("GRIDLENS_BUILD", Path(__file__).parents[2] / "build"))
NPY = "application/x-npy"
TOKEN = f"gl_{secrets.token_hex(32)}"  # sent to every server, so that all read the same bytes


@dataclasses.dataclass
class Job:
    path: str
    body: bytes
    content_type: str = "application/json"

    def at(self, path):
        return dataclasses.replace(self, path=path)

    def on(self, backend):
        return self.at(f"{self.path}{'&' if '?' in self.path else '?'}backend={backend}")


@functools.cache
def vectors(rows, columns=3):
    return np.random.default_rng(rows).uniform(-1, 1, (rows, columns))


def json_job(path, document, option=0):
    return Job(path, orjson.dumps(document, option=orjson.OPT_SERIALIZE_NUMPY | option))


def norm_job(rows):
    """Rows as Python's json.dumps writes them: 64 bytes each."""
    return Job(
        "/v1/norm", orjson.dumps({"vectors": vectors(rows)}, option=orjson.OPT_SERIALIZE_NUMPY).replace(b",", b", ")
    )


def npy_job(array, query="format=npy"):
    file = io.BytesIO()
    np.save(file, array)
    return Job(f"/v1/norm?{query}", file.getvalue(), NPY)


@dataclasses.dataclass
class Server:
    port: int

    def time(self, job, clients=1, seconds=1.0, keep_reply=False):
        """Gives bench_client's figures, and with them the first reply if it is wanted."""
        head = (
            f"POST {job.path} HTTP/1.1\r\nHost: 127.0.0.1:{self.port}\r\nAuthorization: Bearer {TOKEN}\r\n"
            f"Content-Type: {job.content_type}\r\nContent-Length: {len(job.body)}\r\n\r\n"
        )
        with tempfile.TemporaryDirectory() as folder:
            request, reply = Path(folder, "request"), Path(folder, "reply")
            with request.open("wb") as file:
                file.writelines([head.encode(), job.body])
            command = [
                BUILD / "bench_client",
                self.port,
                request,
                clients,
                seconds,
                *([reply] if keep_reply else []),
            ]
            figures = json.loads(subprocess.check_output(list(map(str, command)), timeout=300))
            return figures | {"reply": reply.read_bytes() if keep_reply else None}

    def devices(self):
        url, headers = f"http://127.0.0.1:{self.port}/v1/devices", {"Authorization": f"Bearer {TOKEN}"}
        with urllib.request.urlopen(urllib.request.Request(url, headers=headers)) as reply:
            return json.load(reply)

    def memory_mib(self, field):
        status = Path(f"/proc/{self.devices()['pid']}/status").read_text()
        return int(re.search(rf"{field}:\s*(\d+)", status)[1]) / 1024


@contextlib.contextmanager
def serve(*command):
    with subprocess.Popen(list(map(str, command)), stderr=subprocess.PIPE, text=True) as process:
        try:
            line = process.stderr.readline()
            found = re.search(r"listening on http://127\.0\.0\.1:(\d+)", line)
            if not found:
                raise RuntimeError(f"{command[0]} did not start: {line}{process.stderr.read()}")
            with subprocess.Popen(["cat"], stdin=process.stderr, stdout=subprocess.DEVNULL) as log_reader:
                try:
                    yield Server(int(found[1]))
                finally:
                    log_reader.kill()
        finally:
            process.kill()


def serve_gridlens(*flags):
    return serve(BUILD / "gridlensd", "--listen", "127.0.0.1:0", *flags)


@contextlib.contextmanager
def serve_gridlens_to_a_lab():
    """With tokens, and so with each user's limits."""
    with tempfile.NamedTemporaryFile("w", buffering=1) as tokens:
        tokens.write(f"bench sha256:{hashlib.sha256(TOKEN.encode()).hexdigest()}\n")
        with serve_gridlens("--tokens", tokens.name) as server:
            yield server


def show_ms(ms):
    return f"{ms * 1000:.3g} µs" if ms < 0.9995 else f"{ms:.3g} ms" if ms < 999.5 else f"{ms:,.0f} ms"


def print_table(title, header, rows):
    """Prints each row as soon as `rows` gives it."""
    print(f"\n{title}\n")
    for row in itertools.chain([header, ["---"] * len(header)], rows):
        print(f"| {' | '.join(map(str, row))} |", flush=True)
