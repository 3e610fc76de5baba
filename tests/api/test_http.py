"""What holds for every endpoint: guards, limits, timings, and clients that misbehave."""

import concurrent.futures
import contextlib
import json
import re
import socket
import subprocess

import numpy as np
import pytest
from daemon import NPY, parse_reply, running

TABLE = "/v1/map?grid=1&block=1"
LARGE_TABLE = b"GET /v1/map?grid=1000000&block=256&backend=%s HTTP/1.1\r\nHost: localhost\r\n\r\n"
UPLOAD = b"POST /v1/norm?backend=%s HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n"


def test_health_and_devices(server):
    assert server.call("/healthz").json == {"status": "ok"}
    state = server.devices()
    assert (state["limits"]["body_bytes"], state["limits"]["rows"], state["limits"]["depth"]) == (2**30, 2**28, 64)
    assert bool(state["devices"]) != ("no_gpu" in state)
    for device in state["devices"]:
        assert device["healthy"] and device["pool"]["contexts"] == 8 and device["name"] in server.line


def test_unknown_paths_and_methods(server):
    assert '"/v1/norm"' in server.call("/v1/norms").problem(404, "not_found")["detail"]
    reply = server.call("/v1/norm")
    assert reply.problem(405, "method_not_allowed") and reply.headers["allow"] == "POST"
    server.call(TABLE, curl=["-X", "DELETE"]).problem(405, "method_not_allowed")
    server.call(TABLE, {}, curl=["-X", "GET"]).problem(400, "malformed_request")
    server.call(TABLE, b"x", headers=[NPY]).problem(422, "invalid_request")
    server.call("/v1/norm", b"x", headers=["Content-Encoding: gzip"]).problem(400, "malformed_request")


@pytest.mark.parametrize(
    "header",
    [
        "Origin: https://other.example",
        "Origin: null",
        "Origin: http://127.0.0.1:1",
        "Sec-Fetch-Site: cross-site",
        "Host: rebound.example",
        "Host: 127.0.0.1.rebound.example",
        "Host: localhost.rebound.example:8470",
        "Host: localhost:80@rebound.example",
        "Host: [::2]:8470",
    ],
)
def test_other_sites_are_forbidden(server, header):
    reply = server.call(TABLE, headers=[header])
    assert reply.problem(403, "forbidden") and "access-control-allow-origin" not in reply.headers


def test_own_pages_and_tunnels_are_served(server):
    for header in (f"Origin: {server.url}", "Sec-Fetch-Site: same-origin", "Host: LOCALHOST:9", "Host: [::1]:9"):
        assert server.call(TABLE, headers=[header]).status == 200
    assert server.call("/healthz", headers=["Sec-Fetch-Site: cross-site"]).status == 200


def test_a_listed_site_may_call_and_read():
    with running("--devices", "none", "--allow-origin", "https://a.example/, https://b.example") as server:
        headers = ["Origin: https://a.example", "Sec-Fetch-Site: cross-site"]
        for path, method, status in ((TABLE, "GET", 200), ("/v1/map", "GET", 422), ("/v1/norm", "OPTIONS", 204)):
            reply = server.call(path, headers=headers, curl=["-X", method])
            assert (reply.status, reply.headers["access-control-allow-origin"]) == (status, "https://a.example")
        server.call(TABLE, headers=["Origin: https://b.example.org"]).problem(403, "forbidden")


@pytest.mark.parametrize("rows", [1, 200_000])
def test_timings_add_up(server, backend, rows):
    reply = server.call("/v1/norm", [[3, 4]] * rows, backend=backend).json
    total = reply["timings"].pop("total_ms")
    assert set(reply["timings"]) == {"queue_ms", "decode_ms", "compute_ms", "encode_ms"}
    assert 0 < reply["timings"]["compute_ms"] <= sum(reply["timings"].values()) <= total + 0.001
    assert reply["device"] in ["cpu"] * (backend == "cpu") + [d["name"] for d in server.devices()["devices"]]


def test_other_formats_carry_timings_in_a_header(server, backend):
    timing = server.call(TABLE, format="csv", backend=backend).headers["server-timing"]
    assert re.fullmatch(rf'backend;desc="{backend}", device;desc="[^"]+"(, [a-z]+;dur=[\d.]+){{5}}', timing)


def test_auto_takes_the_gpu_only_for_large_jobs(server):
    assert server.call(TABLE).json["backend"] == server.call("/v1/norm", [3, 4]).json["backend"] == "cpu"
    best = "gpu" if server.devices()["devices"] else "cpu"
    assert server.call("/v1/norm", [[3.25, 4.5]] * 50_000).json["backend"] == best
    assert server.call("/v1/map", grid=1000, block=256).json["backend"] == best


def test_gpu_is_never_silently_replaced():
    with running("--devices", "none") as server:
        server.call(TABLE, backend="gpu").problem(501, "no_gpu")
        for rows in (0, 1, 200_000):
            server.call("/v1/norm", {"backend": "gpu", "vectors": [[3, 4]] * rows}).problem(501, "no_gpu")
            server.call("/v1/norm", {"vectors": [[3, 4]] * rows, "backend": "gpu"}).problem(501, "no_gpu")


def test_a_huge_body_is_refused_before_it_is_sent(server):
    with server.connect() as connection:
        connection.sendall(UPLOAD % (b"auto", 2**30 + 1))
        problem = parse_reply(connection.makefile("rb").read()).problem(413, "too_large")
    assert "1073741824 bytes (--max-body)" in problem["detail"]


@pytest.mark.parametrize("chunked", [False, True])
def test_a_refusal_reaches_a_client_that_is_still_sending(chunked):
    body = b"[" + b"1," * 12_000_000 + b"1]"
    with running("--devices", "none", "--max-body", "2M") as server, server.client() as client:
        client.request("POST", "/v1/norm", iter([body]) if chunked else body)
        assert json.load(client.getresponse())["code"] == "too_large"
        headers = ["Expect:", *["Transfer-Encoding: chunked"] * chunked]
        server.call("/v1/norm", body, headers=headers).problem(413, "too_large")


def test_each_limit_has_its_flag_and_an_exact_edge():
    flags = {"--max-body": "300", "--max-envelope": "40", "--max-depth": "3", "--max-rows": "4"}
    with running("--devices", "none", *[word for pair in flags.items() for word in pair]) as server:
        for flag, path, allowed, refused in [
            ("--max-body", "/v1/norm", "[" + " " * 298 + "]", "[" + " " * 299 + "]"),
            ("--max-envelope", "/v1/norm", '{"x":[1,2]' + " " * 32 + "}", '{"x":[1,2]' + " " * 33 + "}"),
            ("--max-depth", "/v1/norm", {"vectors": [[1]]}, {"vectors": [[[1]]]}),
            ("--max-rows", "/v1/norm", [[1]] * 4, [[1]] * 5),
            ("--max-rows", "/v1/map", {"grid": 1, "block": 4}, {"grid": 1, "block": 5}),
            ("--max-rows", "/v1/locate?grid=1&block=1", {"indices": [0] * 4}, {"indices": [0] * 5}),
        ]:
            assert server.call(path, allowed).status == 200
            assert re.search(rf" {flags[flag]} \w+ \({flag}\)", server.call(path, refused).json["detail"])


def test_memory_past_the_budget_is_refused():
    with running("--devices", "none", "--max-host-memory", "16M") as server:
        assert "--max-host-memory" in server.call("/v1/norm", [[1, 2, 3]] * 1_000_000).json["detail"]
        assert server.call("/v1/norm", [3, 4]).json["norms"] == [5]


def test_computing_past_the_limit_never_looks_complete():
    with running("--devices", "none", "--max-compute", "1") as server:
        assert "--max-compute" in server.call("/v1/norm", [[1.5, 2.5]] * 1_000_000).json["detail"]
    with (
        running("--devices", "none", "--max-compute", "100") as server,
        pytest.raises(subprocess.CalledProcessError),
    ):
        server.call("/v1/map", grid=2**20, block=256, format="csv", curl=["-o", "/dev/null"])


def test_a_connection_outlives_small_refusals(server):
    with server.client() as client:
        client.connect()
        kept = client.sock
        for path, body, status in [("/v1/norm", "[1,]", 400), ("/none", "[1]", 404), ("/v1/norm", "[1]", 200)] * 2:
            client.request("POST", path, body)
            reply = client.getresponse()
            assert (reply.status, bool(reply.read()), client.sock) == (status, True, kept)


def test_a_body_in_tiny_chunks(server, backend):
    with server.client() as client:
        chunks = b"6\r\n[3,4],\r\n" * 1_500_000
        client.request("POST", f"/v1/norm?format=csv&backend={backend}", headers={"Transfer-Encoding": "chunked"})
        client.send(b"1\r\n[\r\n" + chunks + b"6\r\n[0,1]]\r\n0\r\n\r\n")
        assert client.getresponse().read() == b"norm\n" + b"5\n" * 1_500_000 + b"1\n"


def test_old_and_header_only_clients(server):
    assert server.call("/v1/map", grid=999, block=256, curl=["--http1.0"]).json["count"] == 999 * 256
    reply = server.call("/v1/map", grid=999, block=256, curl=["--head"])
    assert (reply.status, reply.content, reply.headers["connection"]) == (200, b"", "close")


def test_stalled_and_vanished_clients_hold_nothing_up(server, backend):
    with contextlib.ExitStack() as stack:
        for _ in range(20):
            stack.enter_context(server.connect()).sendall(LARGE_TABLE % backend.encode())
            upload = UPLOAD % (backend.encode(), 9_000_000) + b"[" + b"[1,2,3]," * 200_000
            stack.enter_context(server.connect()).sendall(upload)
        assert server.call("/v1/norm", [[3, 4]] * 300_000, backend=backend).json["norms"] == [5] * 300_000
    server.wait_until_idle()


def test_a_silent_client_is_dropped():
    with running("--devices", "none", "--timeout", "1") as server, server.connect() as connection:
        connection.sendall(UPLOAD % (b"cpu", 100) + b"[1,")
        assert connection.recv(1) == b""


def test_many_clients_each_get_their_own_answer(server, backend):
    def ask(seed):
        rows = np.arange(seed, seed + 10 ** (seed % 5) * 15).reshape(-1, 1)
        body = rows if seed % 2 else rows.tolist()
        return server.call("/v1/norm", body, backend=backend).json["norms"] == rows.ravel().tolist()

    with concurrent.futures.ThreadPoolExecutor(12) as pool:
        assert all(pool.map(ask, range(60)))


def test_abandoned_uploads_free_their_memory_at_once(server, backend):
    for extra in range(30):
        with server.connect() as connection:
            connection.sendall(
                UPLOAD % (backend.encode(), 500_000_000) + b"[" + b"[1,2,3]," * (250_000 + 997 * extra)
            )
    server.wait_until_idle()


def test_a_client_that_closes_its_sending_side_is_answered(server, backend):
    body = b"[" + b"3," * 999_999 + b"3]"
    with server.connect() as connection:
        connection.sendall(UPLOAD % (backend.encode(), len(body)) + body)
        connection.shutdown(socket.SHUT_WR)
        assert parse_reply(connection.makefile("rb").read()).json["norms"] == [3000]


@pytest.mark.parametrize(
    "head",
    [
        b"1.1\r\nContent-Length: 3\r\nContent-Length: 4",
        b"1.1\r\nContent-Length: 3\r\ncontent-length: 3",
        b"1.1\r\nContent-Length: 3\r\nTransfer-Encoding: chunked",
        b"1.1\r\nTransfer-Encoding: chunked\r\nTransfer-Encoding: chunked",
        b"1.1\r\nTransfer-Encoding: gzip, chunked",
        b"1.0\r\nTransfer-Encoding: chunked\r\nConnection: keep-alive",
        b"1.1\r\nContent-Length : 3",
        b"1.1\r\nContent-: 3\r\n Length",
        b"1.1\r\nAccept: */*\r\n Content-Length: 3",
        b"1.1\r\nAccept: */*\rContent-Length: 3",
        b"1.1\r\nContent-Length: 3\r\nHost: localhost",
        b"1.1\r\nContent-Length: +3",
        b"1.1\r\nContent-Length: 3, 3",
    ],
)
def test_ambiguous_framing_is_refused_and_ends_the_connection(server, head):
    with server.connect() as connection:
        following = b"GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n"
        connection.sendall(b"POST /v1/norm HTTP/" + head + b"\r\nHost: localhost\r\n\r\n[1]" + following)
        assert set(re.findall(rb"HTTP/1.1 (\d+)", connection.makefile("rb").read())) in ({b"400"}, {b"501"})


def test_a_lone_request_either_fits_the_budget_or_never_will():
    with running("--devices", "none", "--threads", "2", "--max-host-memory", "32M") as server:
        bodies = ("[" + "[1,2,3]," * rows + "[1,2,3]]" for rows in range(500_000, 1_500_000, 100_000))
        statuses = [server.call("/v1/norm", body, format="npy").status for body in bodies]
        assert statuses == sorted(statuses) and set(statuses) == {200, 422}
        assert "--max-host-memory" in server.call("/v1/map", {"grid": [{}] * 500_000}).json["detail"]
