"""Requests whose answers are known beforehand and differ each time, and ways to time them."""

import dataclasses
import io
import json
import time
from collections.abc import Callable

import numpy as np
from daemon import npy_bytes


@dataclasses.dataclass
class Job:
    path: str
    body: bytes
    is_right: Callable[[bytes], bool]
    status: int = 200
    content_type: str = "application/json"

    def on(self, backend):
        return dataclasses.replace(self, path=f"{self.path}{'&' if '?' in self.path else '?'}backend={backend}")

    def send(self, client, server):
        """Gives the reply, whose head has come."""
        client.request("POST", self.path, self.body, server.credentials | {"Content-Type": self.content_type})
        return client.getresponse()

    def check(self, status, content):
        assert status == self.status and self.is_right(content), (self.path, status, content[:300])


def json_job(path, body, field, wanted, status=200):
    text = body if isinstance(body, bytes) else json.dumps(body).encode()
    return Job(path, text, lambda content: json.loads(content)[field] == wanted, status)


def norms(k, rows=16):
    return json_job(
        "/v1/norm", b"[%s]" % b",".join([b"[%d,%d,0]" % (3 * k, 4 * k)] * rows), "norms", [5 * k] * rows
    )


def binary_norms(k, rows=100_000):
    def is_right(content):
        return np.array_equal(np.load(io.BytesIO(content)), np.full(rows, 5.0 * k))

    body = npy_bytes(np.tile([3.0 * k, 4.0 * k], (rows, 1)))
    return Job("/v1/norm?format=npy", body, is_right, content_type="application/x-npy")


def table(k, rows=64):
    wanted = "index\n" + "".join(f"{index}\n" for index in range(k, k + rows))
    path = f"/v1/map?grid=1048576&block=256&columns=index&format=csv&offset={k}&limit={rows}"
    return Job(path, b"", lambda content: content == wanted.encode())


def owner(k):
    def is_right(content):
        found = json.loads(content)["results"][0]["owners"][0]
        return (found["block"][0], found["slot"]) == divmod(k, 256)

    return Job(f"/v1/locate?grid=1048576&block=256&indices={k}", b"", is_right)


def gather(k):
    return json_job("/v1/gather", {"grid": 1, "block": 2, "indices": [1, 0], "values": [k, -k]}, "values", [-k, k])


def plan(k):
    return json_job("/v1/plan", {"extent": k, "block": 128}, "idle_threads", -k % 128)


def check(k):
    body = {"grid": 4, "block": 64, "index": "blockIdx.x * n + threadIdx.x", "params": {"n": 63 + k % 2}}
    return json_job("/v1/check", body, "verdict", "ok" if k % 2 else "faulty")


def mistake(k):
    return json_job("/v1/norm", b"[" + b"1," * (k % 50) + b"?]", "column", 2 + 2 * (k % 50), 400)


def time_ms(server, job, seconds):
    """Sorted times of the job on one kept connection, with a millisecond between them."""
    times, until = [], time.monotonic() + seconds
    with server.client() as client:
        while time.monotonic() < until or not times:
            began = time.perf_counter()
            reply = job.send(client, server)
            content = reply.read()
            times.append(1000 * (time.perf_counter() - began))
            job.check(reply.status, content)
            time.sleep(0.001)
    return sorted(times)


def spread(times):
    return f"median {times[len(times) // 2]:.2f} ms, p99 {times[len(times) * 99 // 100]:.2f} ms of {len(times)}"
