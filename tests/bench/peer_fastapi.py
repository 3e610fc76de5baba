"""The fastest FastAPI server that we could write: orjson, uvloop, httptools, and CuPy (NumPy without a GPU).

It skips pydantic and the garbage collector, fuses each job into one kernel, and keeps its large buffers.
Usage: peer_fastapi.py gpu|cpu
"""

import gc
import io
import itertools
import math
import socket
import sys

import numpy as np
import orjson
import uvicorn
from fastapi import FastAPI, Request, Response

ON_GPU = sys.argv[1] == "gpu"
HEADER_BYTES = 128
app = FastAPI()
kept = {}

if ON_GPU:
    import cupy
    import cupyx

    length_kernel = cupy.ElementwiseKernel(
        "raw float64 v", "float64 n", "n = sqrt(v[3*i]*v[3*i] + v[3*i+1]*v[3*i+1] + v[3*i+2]*v[3*i+2])"
    )
    index_kernel = cupy.ElementwiseKernel(
        "int32 gx, int32 bx, int32 by",
        "int32 index",
        "int b = i / (bx * by), t = i % (bx * by); index = b % gx * bx + t % bx + (b / gx * by + t / bx) * gx * bx",
    )
    gather_kernel = cupy.ElementwiseKernel(
        "int64 wanted, raw float64 values, int32 width, int32 bx, int32 by",
        "float64 value, bool near",
        "int w = wanted, own = i; value = values[w];"
        "near = w % width / bx == own % width / bx && w / width / by == own / width / by",
    )


def buffer(name, count, dtype):
    if (name, count) not in kept:
        kept[name, count] = (cupyx.empty_pinned if ON_GPU else np.empty)(count, dtype)
    return kept[name, count]


def compute_norms(vectors, out):
    if ON_GPU:
        return length_kernel(cupy.asarray(vectors), size=len(vectors)).get(out=out)
    return np.sqrt(np.einsum("ij,ij->i", vectors, vectors, out=out), out=out)


def json_reply(document):
    return Response(orjson.dumps(document, option=orjson.OPT_SERIALIZE_NUMPY), media_type="application/json")


async def read_body(request):
    body = buffer("body", int(request.headers["content-length"]), np.uint8)
    view, at = memoryview(body), 0
    async for chunk in request.stream():
        view[at : at + len(chunk)] = chunk
        at += len(chunk)
    return view


def npy_norms(body):
    header = io.BytesIO(body[:HEADER_BYTES])
    np.lib.format.read_magic(header)
    shape, _, dtype = np.lib.format.read_array_header_1_0(header)
    reply = buffer("reply", HEADER_BYTES + 8 * shape[0], np.uint8)
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(header, {"descr": "<f8", "fortran_order": False, "shape": shape[:1]})
    reply[:HEADER_BYTES] = header.getbuffer()
    compute_norms(np.frombuffer(body, dtype, offset=HEADER_BYTES).reshape(shape), reply[HEADER_BYTES:].view("<f8"))
    return Response(memoryview(reply), media_type="application/x-npy")


@app.post("/v1/norm")
async def norm(request: Request):
    body = await read_body(request)
    if request.headers["content-type"] == "application/x-npy":
        return npy_norms(body)
    rows = orjson.loads(body)["vectors"]
    vectors = np.fromiter(itertools.chain.from_iterable(rows), np.float64, 3 * len(rows)).reshape(-1, 3)
    return json_reply({"count": len(rows), "norms": compute_norms(vectors, buffer("norms", len(rows), np.float64))})


@app.post("/plain/norm")
async def plain_norm(request: Request):
    """The .npy job as most people would write it."""
    vectors = np.load(io.BytesIO(await request.body()))
    reply = io.BytesIO()
    np.save(reply, compute_norms(vectors, None))
    return Response(reply.getvalue(), media_type="application/x-npy")


@app.post("/v1/map")
async def table(request: Request):
    asked = orjson.loads(await request.body())
    (gx, gy), (bx, by) = asked["grid"], asked["block"]
    threads = math.prod((gx, gy, bx, by))
    index = buffer("index", threads, np.int32)
    if ON_GPU:
        index_kernel(gx, bx, by, cupy.empty(threads, np.int32)).get(out=index)
    else:
        corners = np.add.outer(np.arange(gy, dtype=np.int32) * (by * gx * bx), np.arange(gx, dtype=np.int32) * bx)
        inside = np.add.outer(np.arange(by, dtype=np.int32) * (gx * bx), np.arange(bx, dtype=np.int32))
        np.add.outer(corners.ravel(), inside.ravel(), out=index.reshape(gx * gy, -1))
    columns = {"index": index}
    if "columns" not in asked:
        columns["block"], columns["thread"] = np.divmod(np.arange(threads), bx * by)
    return json_reply({"threads": threads, "columns": columns})


@app.post("/v1/gather")
async def gather(request: Request):
    """In two dimensions. It only works out which reads a tile would serve, and stages none."""
    asked = orjson.loads(await read_body(request))
    (gx, gy), (bx, by) = asked["grid"], asked["block"]
    width, count = gx * bx, len(asked["indices"])
    indices = np.fromiter(asked["indices"], np.int64, count)
    values = np.fromiter(asked["values"], np.float64, len(asked["values"]))
    if count != width * gy * by or indices.view(np.uint64).max() >= len(values):
        return Response(status_code=422)
    gathered, near = buffer("gathered", count, np.float64), buffer("near", count, np.bool_)
    if ON_GPU:
        on_device = gather_kernel(cupy.asarray(indices), cupy.asarray(values), width, bx, by)
        for result, out in zip(on_device, (gathered, near), strict=True):
            result.get(out=out)
    else:
        values.take(indices, out=gathered, mode="clip")
        rows, columns = np.arange(gy * by, dtype=np.int32) // by, np.arange(width, dtype=np.int32) // bx
        blocks = np.add.outer(rows * gx, columns).ravel()
        np.equal(blocks.take(indices), blocks, out=near)
    shared = int(np.count_nonzero(near))
    return json_reply(
        {"shared_reads": shared, "global_reads": count - shared, "values": gathered, "from_shared": near}
    )


if __name__ == "__main__":
    gc.disable()
    listener = socket.create_server(("127.0.0.1", 0))
    print(f"listening on http://127.0.0.1:{listener.getsockname()[1]}", file=sys.stderr, flush=True)
    uvicorn.Server(uvicorn.Config(app, loop="uvloop", http="httptools", log_level="error")).run([listener])
