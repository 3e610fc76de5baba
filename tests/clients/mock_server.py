"""A server that gives prepared replies, for what a daemon does only when it is busy or on a GPU."""

import contextlib
import http.server
import json
import socket
import socketserver
import threading

from spec import SPEC, validate

TIMINGS = dict.fromkeys(["queue_ms", "decode_ms", "compute_ms", "encode_ms", "total_ms"], 0)
FRAME = {"backend": "gpu", "device": "Mock", "timings": TIMINGS}
TIMES = {"ms": 1, "fastest_ms": 1, "slowest_ms": 1}
COMPARISON = (
    FRAME
    | {"count": 8, "dtype": "float64", "bytes": 256, "cache_bytes": 64}
    | {
        "copy": TIMES | {"gb_per_s": 100},
        "variants": [TIMES | {"name": "structs", "gb_per_s": 50, "fraction_of_copy": 0.5, "registers": 16}],
    }
)
validate(COMPARISON, {"$ref": "#/components/schemas/CompareReply"})

# Three blocks of two threads.
REGISTERS = SPEC["components"]["schemas"]["ProbeReply"]["properties"]["columns"]["required"]
PROBE = FRAME | {"threads": 6, "offset": 0, "count": 6}
PROBE["columns"] = (
    {name: [int(name.startswith("n"))] * 6 for name in REGISTERS}
    | {"tid_x": [0, 1] * 3, "ntid_x": [2] * 6, "ctaid_x": [0, 0, 1, 1, 2, 2], "nctaid_x": [3] * 6}
    | {"smid": [10, 10, 2, 2, 10, 10], "clock64": [2**53 - 1, *[str(2**53 + 1)] * 5]}
)
validate(PROBE, {"$ref": "#/components/schemas/ProbeReply"})

LOAD = {"requests": 0, "memory": {"budget_bytes": 8, "used_bytes": 0}}
CARD = {"id": 0, "name": "Mock 1", "arch": "sm_90", "multiprocessors": 132, "memory_bytes": 64, "healthy": True}
DEVICES = {"version": "0", "devices": [CARD | LOAD | {"pool": {"contexts": 4, "busy": 0}}], "limits": {"rows": 8}}
DEVICES["cpu"] = LOAD | {"threads": 2}
validate(DEVICES, {"$ref": "#/components/schemas/DevicesReply"})


def answer(document):
    return 200, {"Content-Type": "application/json"}, json.dumps(document).encode()


def refusal(status, code, detail="Not now.", **headers):
    document = {"type": "about:blank", "title": "", "status": status, "code": code, "detail": detail}
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    return status, {"Content-Type": "application/problem+json"} | headers, json.dumps(document).encode()


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append((self.path, self.headers, body))
        reply = self.server.replies.pop(0)
        status, headers, content = reply() if callable(reply) else reply
        self.send_response(status)
        for name, value in ({"Content-Length": len(content)} | headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

    do_POST = do_GET

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def mocking():
    """Give it `replies`, or functions that make them, and read its `requests`."""
    with socketserver.TCPServer(("127.0.0.1", 0), Handler) as server:
        server.replies, server.requests = [], []
        server.url = f"http://127.0.0.1:{server.server_address[1]}"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield server
        finally:
            server.shutdown()


@contextlib.contextmanager
def deaf_url():
    """The address of a port that is ours, and where nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"
