"""Sharing the first GPU with another program, which this process plays."""

import contextlib
import ctypes
import time

from daemon import running, wait_for

from . import jobs

MIB = 1 << 20
ROWS = 12_000_000  # 183 MiB, far more than an idle daemon keeps


class Neighbour:
    def __init__(self):
        self.driver, context = ctypes.CDLL("libcuda.so.1"), ctypes.c_void_p()
        self.call("cuInit", 0)
        self.call("cuDevicePrimaryCtxRetain", ctypes.byref(context), 0)
        self.call("cuCtxSetCurrent", context)

    def call(self, name, *arguments):
        error = getattr(self.driver, name)(*arguments)
        assert error == 0, f"{name} gave {error}"

    def close(self):
        self.call("cuDevicePrimaryCtxRelease_v2", 0)

    def free_mib(self):
        free, total = ctypes.c_size_t(), ctypes.c_size_t()
        self.call("cuMemGetInfo_v2", ctypes.byref(free), ctypes.byref(total))
        return free.value // MIB

    @contextlib.contextmanager
    def taking_all(self):
        with contextlib.ExitStack() as stack:
            for size in (1 << shift for shift in range(38, 20, -1)):
                while (
                    self.driver.cuMemAlloc_v2(ctypes.byref(block := ctypes.c_uint64()), ctypes.c_size_t(size)) == 0
                ):
                    stack.callback(self.call, "cuMemFree_v2", block)
            yield


def backend_of(server, job):
    """Checks the answer too."""
    with server.client() as client:
        reply = job.send(client, server)
        job.check(reply.status, reply.read())
        return reply.headers["Server-Timing"].split('"')[1]


def idle(_quick):
    with contextlib.closing(Neighbour()) as neighbour:
        before = neighbour.free_mib()
        with running("--devices", "0") as server:
            started = before - neighbour.free_mib()
            assert backend_of(server, jobs.binary_norms(7, ROWS).on("gpu")) == "gpu"
            ended, busy = time.monotonic(), before - neighbour.free_mib()
            yield f"the daemon holds {started} MiB of the card at its start, and {busy} just after a job"
            wait_for(lambda: before - neighbour.free_mib() <= started + 64, 10)
            yield f"{time.monotonic() - ended:.1f} s later it holds {before - neighbour.free_mib()} MiB"


def full(_quick):
    job = jobs.binary_norms(7, ROWS)
    with contextlib.closing(Neighbour()) as neighbour, running("--devices", "0") as server:
        with neighbour.taking_all():
            assert backend_of(server, job) == "cpu"
            yield f"with {neighbour.free_mib()} MiB free, auto answered {ROWS} vectors rightly on the CPU"
            server.call("/v1/norm", b"[" + b"1," * ROWS + b"1]", backend="gpu").problem(503, "unavailable")
            assert server.call("/v1/norm", b"[" + b"3," * 24_999_999 + b"3]").json["norms"] == [15_000]
            large = {"grid": 2**22, "block": 256, "index": "blockIdx.x * blockDim.x + threadIdx.x"}
            checked = server.call("/v1/check", large).json
            assert checked.get("verdict") == "ok", checked
            table = backend_of(server, jobs.table(7, 200_000))
            yield f"backend gpu got 503, a check ran on the {checked['backend']}, and a table on the {table}"
            assert server.call("/readyz").status == 200
        assert backend_of(server, job) == "gpu"
        yield "with room again, auto is back on the GPU"
