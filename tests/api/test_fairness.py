"""Each user's share, cancelling, and slow clients."""

import contextlib
import socket
import struct
import time

import pytest
from daemon import parse_reply, running, wait_for
from faults import faulty
from lab import ENDLESS_CHECK, LARGEST_TABLE, SMALL_TABLE, begin, shared
from trials.limits import BOMB

NO_GPU = ("--devices", "none")
QUICK_CHECK = {"grid": 1, "block": 1}


def of_user(server, metric, user):
    return server.metrics()[f'user_{metric}{{user="{user}"}}']


def assert_told_to_retry(reply, status, code, flag):
    assert flag in reply.problem(status, code)["detail"] and int(reply.headers["retry-after"]) > 0


def test_one_users_requests_in_flight_do_not_count_against_another():
    with shared(*NO_GPU, "--max-user-requests", "2") as (ada, bob):
        with begin(bob, LARGEST_TABLE), begin(bob, "/v1/norm", b"[", length=9):
            wait_for(lambda: of_user(ada, "requests_in_flight", "bob") == 2)
            assert_told_to_retry(bob.call(SMALL_TABLE), 429, "over_share", "--max-user-requests")
            assert ada.call(SMALL_TABLE).status == 200
        wait_for(lambda: of_user(ada, "requests_in_flight", "bob") == 0)
        assert bob.call(SMALL_TABLE).status == 200 and of_user(ada, "over_share_total", "bob") == 1


def test_callers_without_a_name_have_no_share_to_exceed():
    with (
        running(
            *NO_GPU, "--max-user-requests", "1", "--max-user-memory", "1", "--max-host-memory", "64M"
        ) as server,
        begin(server, LARGEST_TABLE) as stalled,
    ):
        stalled.recv(1)
        assert server.call("/v1/norm", [[3, 4]] * 500_000).status == 200


def test_one_user_cannot_take_all_the_memory():
    rows = b"[" + b"[1,2,3]," * 800_000
    with shared(*NO_GPU, "--threads", "1", "--max-host-memory", "128M") as (ada, bob):
        too_large = bob.call("/v1/norm", b"[" + b"1," * 7_000_000 + b"1]")
        assert "--max-user-memory" in too_large.problem(422, "too_much_work")["detail"]
        with contextlib.ExitStack() as stack:
            for number in range(64):
                if of_user(ada, "host_memory_bytes", "bob") > 50 << 20:
                    break
                stack.enter_context(begin(bob, "/v1/norm", b"[1,", length=9))
                wait_for(lambda held=number: of_user(ada, "host_memory_bytes", "bob") > held << 20)
            assert_told_to_retry(bob.call("/v1/norm", rows + b"[1,2,3]]"), 429, "over_share", "--max-user-memory")
            assert ada.call("/v1/norm", rows + b"[1,2,3]]").json["count"] == 800_001
        wait_for(lambda: of_user(ada, "host_memory_bytes", "bob") == of_user(ada, "host_memory_bytes", "ada") == 0)


def test_every_kind_of_job_gives_back_what_its_user_was_charged(backend):
    kernel = {
        "grid": 4096,
        "block": 256,
        "source": "__global__ void k(int *x) { x[threadIdx.x] = 1; }",
        "args": [{"length": 256}],
    }
    with shared() as (ada, _):
        for path, body in [
            ("/v1/check", kernel),
            ("/v1/access", kernel),
            ("/v1/map", {"grid": 999, "block": 256, "index": "threadIdx.x"}),
            ("/v1/norm", [[3, 4]] * 500_000),
            ("/v1/gather", {"grid": 1, "block": 2, "indices": [1, 0], "values": [5, 6]}),
        ]:
            assert ada.call(path, body, backend=backend).status == 200
        ada.wait_until_idle()
        assert of_user(ada, "host_memory_bytes", "ada") == of_user(ada, "gpu_memory_bytes", "ada") == 0


def test_a_users_long_jobs_wait_for_each_other_and_not_for_anothers():
    with shared(*NO_GPU, "--max-user-jobs", "1") as (ada, bob):
        with begin(bob, "/v1/check", ENDLESS_CHECK):
            wait_for(lambda: ada.devices()["cpu"]["requests"])
            late = bob.call("/v1/check", QUICK_CHECK, headers=["Request-Timeout: 0.3"])
            assert "Request-Timeout" in late.problem(422, "too_much_work")["detail"]
            assert ada.call("/v1/check", QUICK_CHECK).json["verdict"] == "ok"
        assert bob.call("/v1/check", QUICK_CHECK).json["verdict"] == "ok"


def test_a_disconnect_cancels_an_endless_job(backend):
    with running("--max-compute", "3600000") as server:
        with begin(server, f"/v1/check?backend={backend}", ENDLESS_CHECK):
            wait_for(lambda: server.devices()["cpu"]["requests"])
        server.logged("path=/v1/check status=499")


def test_a_client_that_leaves_as_its_compile_begins_holds_nobody_up():
    with faulty(*NO_GPU, "--threads", "1", spawning_waits=1) as (server, switches):
        with begin(server, "/v1/inspect", BOMB) as connection:
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            wait_for(lambda: switches.spawning_waits == 2)
            time.sleep(0.3)  # for the compile to begin
        switches.spawning_waits = 0
        assert server.call("/healthz", curl=["--max-time", "15"]).status == 200
        server.process.terminate()
        server.process.wait(60)


def test_a_long_job_is_answered_although_its_client_closed_its_sending_side(server):
    with begin(server, "/v1/check", ENDLESS_CHECK, headers=["Request-Timeout: 0.5"]) as connection:
        connection.shutdown(socket.SHUT_WR)
        assert (
            "0.5 seconds" in parse_reply(connection.makefile("rb").read()).problem(422, "too_much_work")["detail"]
        )


def test_a_deadline_ends_an_upload_and_spares_a_request_that_is_in_time(server):
    late = server.call("/v1/norm", [[3, 4]] * 500_000, headers=["Request-Timeout: 0.000001"])
    assert "Request-Timeout" in late.problem(422, "too_much_work")["detail"]
    assert server.call("/v1/norm", [3, 4], headers=["Request-Timeout: 60"]).status == 200
    for wrong in ("0", "-1", "5s", "nan", "inf"):
        server.call(SMALL_TABLE, headers=[f"Request-Timeout: {wrong}"]).problem(400, "malformed_request")


@pytest.fixture(scope="module")
def impatient():
    with running(*NO_GPU, "--timeout", "1", "--min-rate", "100M") as daemon:
        yield daemon


@pytest.mark.parametrize(
    "start",
    [b"GET /healthz HTTP/1.1\r\nA: ", b"POST /v1/norm HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9999\r\n\r\n"],
)
def test_a_sender_that_trickles_is_dropped(impatient, start):
    with impatient.connect() as connection, pytest.raises(ConnectionError):
        connection.sendall(start)
        for _ in range(600):
            connection.sendall(b" ")
            time.sleep(0.1)


def test_a_reader_that_trickles_is_dropped(impatient):
    before = impatient.metrics()["slow_clients_total"]
    with begin(impatient, LARGEST_TABLE) as connection, contextlib.suppress(ConnectionError):
        while connection.recv(1 << 20):
            time.sleep(0.05)
    assert impatient.metrics()["slow_clients_total"] == before + 1
    impatient.logged("path=/v1/map status=200 .* cut_short=true")


def test_waiting_for_the_server_is_not_slowness(impatient):
    impatient.call("/v1/check", ENDLESS_CHECK, headers=["Request-Timeout: 1.5"]).problem(422, "too_much_work")


def test_too_many_connections_are_told_to_retry_and_not_kept():
    with running(*NO_GPU, "--max-connections", "4") as server:
        with contextlib.ExitStack() as stack:
            for _ in range(4):
                stack.enter_context(begin(server, "/v1/norm", b"[", length=9))
            wait_for(lambda: server.metrics()["connections"] >= 5)
            reply = server.call(SMALL_TABLE)
            assert_told_to_retry(reply, 503, "unavailable", "--max-connections")
            assert reply.headers["connection"] == "close" and server.call("/healthz").status == 200
        wait_for(lambda: server.call(SMALL_TABLE).status == 200)


def test_idle_connections_make_way_on_a_full_server_and_requests_do_not():
    with (
        shared(*NO_GPU, "--max-connections", "8", "--timeout", "3600") as (ada, bob),
        begin(ada, "/v1/norm", b"[3,", length=5, headers=["Connection: close"]) as upload,
        contextlib.ExitStack() as stack,
    ):
        wait_for(lambda: of_user(ada, "requests_in_flight", "ada") == 1)
        leaked = [stack.enter_context(bob.connect()) for _ in range(12)]
        assert leaked[0].recv(1) == b""
        wait_for(lambda: ada.call(SMALL_TABLE).status == 200)
        upload.sendall(b"4]")
        assert parse_reply(upload.makefile("rb").read()).json["norms"] == [5]
