"""Each endpoint at a usual size and at ten times that."""

import json
import re
import time
from pathlib import Path

from daemon import IS_SANITIZED, running

COPY = "__global__ void k%d(float *x) { x[blockIdx.x * blockDim.x + threadIdx.x] += 1; }\n"
INDEX = "blockIdx.x * blockDim.x + threadIdx.x"

# For each path: a usual size, and the request of a size.
ENDPOINTS = {
    "/v1/map": (4000, lambda n: {"grid": n, "block": 256}),
    "/v1/locate": (100_000, lambda n: {"grid": n, "block": 256, "indices": list(range(n))}),
    "/v1/norm": (500_000, lambda n: [[0.25, 1.5, 3.125]] * n),
    "/v1/gather": (
        2000,
        lambda n: {"grid": n, "block": 250, "indices": [7] * (250 * n), "values": [1] * (250 * n)},
    ),
    "/v1/check": (100_000, lambda n: {"grid": n, "block": 256, "index": INDEX}),
    "/v1/access": (10_000, lambda n: {"grid": n, "block": 256, "index": INDEX}),
    "/v1/plan": (10**6, lambda n: {"extent": n}),
    "/v1/inspect": (100, lambda n: {"source": "".join(COPY % number for number in range(n))}),
}
ON_A_GPU = {
    "/v1/probe": (400, lambda n: {"grid": n, "block": 256}),
    "/v1/norm/compare": (10**6, lambda n: {"count": n}),
}


def peak_mib(server):
    return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{server.serving_pid()}/status").read_text())[1]) / 1024


def time_once(server, path, request):
    body = json.dumps(request).encode()
    with server.client() as client:
        began = time.monotonic()
        client.request("POST", path, body)
        reply = client.getresponse()
        assert reply.status == 200, reply.read()
        while reply.read(1 << 20):
            pass
        return 1000 * (time.monotonic() - began)


def ten_times(quick):
    with running() as server:
        endpoints = ENDPOINTS | (ON_A_GPU if server.devices()["devices"] else {})
    for path, (usual, request_of) in endpoints.items():
        size = usual // 10 if quick else usual
        with running() as server:
            time_once(server, path, request_of(1))
            idle = peak_mib(server)
            (ms, mib), (more_ms, more_mib) = (
                (time_once(server, path, request_of(n)), max(peak_mib(server) - idle, 0)) for n in (size, 10 * size)
            )
        assert IS_SANITIZED or more_mib <= 10 * mib + 64
        yield f"{path}: {ms:.1f} and {more_ms:.1f} ms ({more_ms / ms:.1f}x); {mib:.0f} and {more_mib:.0f} MiB more"
