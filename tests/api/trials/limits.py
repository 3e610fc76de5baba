"""Each limit is exceeded, by a daemon under caps on its memory and CPU time."""

import contextlib
import json
import time

from daemon import COMMAND, IS_SANITIZED, parse_reply, wait_for
from lab import ENDLESS_CHECK, SMALL_TABLE, begin, shared

# The sanitizers map more than any cap allows.
CAPPED = ["prlimit", "--cpu=60", *([] if IS_SANITIZED else [f"--data={2 << 30}"]), *COMMAND]
DOUBLING = "".join(f"#define M{n + 1} M{n} M{n}\n" for n in range(40))
BOMB = {"source": f"#define M0 x[0]++;\n{DOUBLING}__global__ void k(int *x) {{ M40 }}"}
LONG_LOOP = {"grid": 1, "block": 1, "code": "unsigned h = threadIdx.x + 3; while (h != 2) h += 2;", "index": "h"}


def ones(count):
    return b"[" + b"1," * count + b"1]"


# The limit, its value unless that is the default, and a request past it.
EXCESSES = [
    ("--max-envelope", None, "/v1/map", b"{" + b" " * (5 << 20) + b"}"),
    ("--max-depth", None, "/v1/map", b'{"grid":' + b"[" * 100_000),
    ("--max-rows", None, "/v1/map", {"grid": 2**31 - 1, "block": 1024}),
    ("--max-diagram-rows", None, "/v1/map", {"grid": 65, "block": 1024, "format": "diagram"}),
    ("--max-check-threads", None, "/v1/check", ENDLESS_CHECK | {"grid": 2**27}),
    ("--max-steps", None, "/v1/map", LONG_LOOP),
    ("--max-compile-time", "1", "/v1/inspect", BOMB),
    ("--max-compile-memory", "1M", "/v1/inspect", BOMB),
    ("--max-compute", "200", "/v1/check", ENDLESS_CHECK),
    ("--max-host-memory", "16M", "/v1/map", {"grid": [{}] * 500_000}),
]


@contextlib.contextmanager
def capped(*flags):
    with shared("--devices", "none", "--threads", "2", *flags, command=CAPPED) as (server, _):
        yield server


def refusal(server, flag, path, body=None):
    began = time.monotonic()
    problem = server.call(path, body).json
    assert flag in problem["detail"], problem
    return f"{flag}: {problem['status']} {problem['code']} after {1000 * (time.monotonic() - began):.0f} ms"


def still_sending(server, megabytes):
    began = time.monotonic()
    with begin(server, "/v1/norm", b"[1,", length=2**30 + 1) as connection:
        parse_reply(connection.recv(1 << 16)).problem(413, "too_large")
        yield f"--max-body: the 413 came after {1000 * (time.monotonic() - began):.1f} ms"
    length = {"Content-Length": str(2**30 + 1)}
    with server.client() as client:
        client.request("POST", "/v1/norm", [b" " * 2**20] * megabytes, server.credentials | length)
        assert json.load(client.getresponse())["code"] == "too_large"
    server.call("/v1/norm", ones(2**23), headers=["Expect:", f"Content-Length: {2**30 + 1}"]).problem(
        413, "too_large"
    )
    yield f"--max-body: it reached curl while it sent, and Python after {megabytes} MiB"


def each_exceeded(quick):
    for flag, value, path, body in EXCESSES:
        with capped("--max-user-memory", "100", *([flag, value] if value else [])) as server:
            yield refusal(server, flag, path, body)
    with capped("--max-host-memory", "64M") as server:
        yield refusal(server, "--max-user-memory", "/v1/norm", ones(4_000_000))
    for flag, held in (("--max-user-requests", 64), ("--max-connections", 8)):
        with capped(flag, str(held)) as server, contextlib.ExitStack() as stack:
            for _ in range(held):
                stack.enter_context(begin(server, "/v1/norm", b"[", length=9))
            wait_for(lambda held=held: server.metrics()['user_requests_in_flight{user="ada"}'] == held)
            yield refusal(server, flag, SMALL_TABLE)
    with capped() as server:
        yield from still_sending(server, 64 if quick else 1024)
