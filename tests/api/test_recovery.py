"""The supervisor, /readyz and the drain."""

import http.client
import os
import signal
import time
from pathlib import Path

import pytest
from daemon import parse_reply, running, wait_for
from faults import faulty
from lab import LARGEST_TABLE, SMALL_TABLE, begin, request_bytes

NO_GPU = ("--devices", "none")
CLOSE = ["Connection: close"]


def rest_of(connection):
    return parse_reply(connection.makefile("rb").read())


def is_refusing(server):
    try:
        server.connect().close()
    except ConnectionError:
        return True
    return False


def test_a_killed_process_is_replaced_and_its_reply_is_seen_to_break_off():
    with running(*NO_GPU, restarts=1) as server, server.client() as client, server.connect() as old:
        killed = server.serving_pid()
        client.request("GET", f"{LARGEST_TABLE}&format=csv")
        reply = client.getresponse()
        old.sendall(f"GET {LARGEST_TABLE}&format=csv HTTP/1.0\r\n\r\n".encode())
        old.recv(1)
        os.kill(killed, signal.SIGKILL)
        with pytest.raises((http.client.IncompleteRead, ConnectionError)):
            reply.read()
        with pytest.raises(ConnectionResetError):
            old.makefile("rb").read()
        assert server.serving_pid() != killed and server.logged(f"process {killed} ended with signal 9")
        assert server.call("/v1/check", {"grid": 2, "block": 2, "index": "threadIdx.x"}).json["verdict"] == "faulty"


def test_an_old_client_can_tell_a_whole_reply_from_one_that_failed():
    with running(*NO_GPU) as server, server.connect() as old:
        old.sendall(f"GET {LARGEST_TABLE}&format=csv HTTP/1.0\r\nRequest-Timeout: 1\r\n\r\n".encode())
        with pytest.raises(ConnectionResetError):
            while old.recv(1 << 20):
                pass
        whole = server.call("/v1/map", grid=999, block=256, format="csv", curl=["--http1.0"])
        assert whole.content.count(b"\n") == 1 + 999 * 256


def test_while_the_devices_open_probes_say_so_and_requests_wait():
    with faulty(*NO_GPU, restarts=1) as (server, switches):
        switches.opening_waits = 1
        os.kill(server.serving_pid(), signal.SIGKILL)
        server.logged("starting again")
        with begin(server, "/v1/norm", [3, 4], headers=CLOSE) as waiting:
            assert "opening" in server.call("/readyz").problem(503, "unavailable")["detail"]
            assert server.call("/healthz").status == 200
            switches.opening_waits = 0
            assert rest_of(waiting).json["norms"] == [5]
        assert server.call("/readyz").status == 200


def test_a_replacement_that_cannot_start_is_tried_again():
    with faulty(*NO_GPU, restarts=None) as (server, switches):
        switches.opening_fails = 1
        os.kill(server.serving_pid(), signal.SIGKILL)
        server.logged("ended with status 1")
        server.call(SMALL_TABLE).problem(503, "unavailable")
        switches.opening_fails = 0
        wait_for(lambda: server.call("/readyz").status == 200)


def test_after_a_fault_the_old_process_finishes_its_requests_beside_the_new_one():
    with faulty(*NO_GPU, "--drain", "60", restarts=1) as (server, switches), server.client() as kept:
        old = server.serving_pid()
        kept.connect()
        with begin(server, "/v1/norm", b"[3,", length=5) as upload:
            wait_for(lambda: server.metrics()['user_requests_in_flight{user="-"}'] == 1)
            switches.gpu_faults = 1
            wait_for(lambda: server.serving_pid() != old)
            kept.request("GET", "/readyz")
            reply = kept.getresponse()
            assert (reply.status, reply.headers["Connection"]) == (503, "close") and b"faulted" in reply.read()
            upload.sendall(b"4]")
            assert rest_of(upload).json["norms"] == [5]
        wait_for(lambda: not Path(f"/proc/{old}").exists())


def test_a_process_that_lost_the_card_serves_but_is_not_ready_and_looks_again():
    with faulty(*NO_GPU, claims_gpu=1, restarts=None) as (server, _):
        os.kill(server.serving_pid(), signal.SIGKILL)
        server.logged("listening on")
        assert "lost its GPU" in server.call("/readyz").problem(503, "unavailable")["detail"]
        assert server.call(SMALL_TABLE).status == 200
        server.logged("could not use its GPU")
        wait_for(lambda: sum("listening on" in line for line in server.log) == 2)


def test_without_a_supervisor_a_fault_ends_the_one_process():
    with faulty(*NO_GPU, "--restart", "no") as (server, switches):
        assert server.serving_pid() == server.process.pid
        switches.gpu_faults = server.exit_status = 1
        assert server.process.wait(60) == 1


def test_the_serving_process_does_not_outlive_its_supervisor():
    with running(*NO_GPU) as server:
        server.process.kill()
        server.exit_status = server.process.wait()
        wait_for(lambda: is_refusing(server))


def test_a_drain_refuses_new_connections_and_finishes_the_old():
    with running(*NO_GPU, "--drain", "60") as server, server.client() as kept:
        kept.connect()
        with begin(server, "/v1/norm", b"[3,", length=5) as upload:
            wait_for(lambda: server.metrics()['user_requests_in_flight{user="-"}'] == 1)
            server.process.terminate()
            wait_for(lambda: is_refusing(server))
            kept.request("GET", "/readyz")
            assert b"stopping" in kept.getresponse().read()
            upload.sendall(b"4]")
            assert rest_of(upload).json["norms"] == [5]
        assert server.process.wait(30) == 0


def test_a_drain_waits_for_the_first_request_of_a_connection_that_it_accepted():
    with running(*NO_GPU, "--drain", "60") as server, server.connect() as late:
        server.process.terminate()
        time.sleep(0.5)  # as a TLS handshake from far away may
        late.sendall(request_bytes(server, "/v1/norm", [3, 4]))
        assert rest_of(late).json["norms"] == [5]
        assert server.process.wait(30) == 0
