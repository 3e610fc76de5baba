"""/metrics and the request log."""

import datetime
import re

import pytest
from daemon import running, wait_for
from lab import SMALL_TABLE, shared

NO_GPU = ("--devices", "none")


def entry_of(server, reply):
    line = server.logged(f".* id={re.escape(reply.headers['x-request-id'])} .*")[0]
    return dict(pair.split("=") for pair in line.split(" "))


def test_a_request_has_one_line_with_its_user_and_none_of_its_text():
    with shared(*NO_GPU) as (ada, bob):
        reply = bob.call("/v1/norm", "[31337]", dtype="float32")
        entry = entry_of(ada, reply)
        logged_at = datetime.datetime.fromisoformat(entry.pop("time"))
        assert logged_at.date() >= (datetime.datetime.now(datetime.UTC) - datetime.timedelta(hours=1)).date()
        assert float(entry.pop("ms")) >= reply.json["timings"]["total_ms"] - 0.002
        assert entry == {
            "id": reply.headers["x-request-id"],
            "user": "bob",
            "from": "127.0.0.1",
            "method": "POST",
            "path": "/v1/norm",
            "status": "200",
            "backend": "cpu",
            "in": "7",
            "out": str(len(reply.content)),
        }
        entry = entry_of(ada, ada.as_user("gl_secret").call(f"/v1/{bob.token}%0Asecret", curl=["-X", "secret"]))
        assert [entry[key] for key in ("user", "method", "path", "code")] == ["-", "-", "-", "unauthorized"]
        assert len(ada.log) == 2 and not re.search(f"secret|{bob.token}|float32", "".join(ada.log))


@pytest.mark.parametrize(("offered", "is_kept"), [("job-7.a:b_c", True), ("a user=root", False), ("a" * 65, False)])
def test_a_clients_id_is_kept_only_if_it_is_plain(server, offered, is_kept):
    reply = server.call(SMALL_TABLE, headers=[f"X-Request-Id: {offered}"])
    assert (entry_of(server, reply)["id"] == offered) == is_kept


@pytest.mark.parametrize(("choice", "statuses"), [("failed", ["404"]), ("none", [])])
def test_the_log_can_leave_requests_out(choice, statuses):
    with running(*NO_GPU, "--request-log", choice) as server:
        server.call(SMALL_TABLE)
        server.call("/none")
    assert re.findall(r"status=(\d+)", "".join(server.log)) == statuses


def test_a_log_that_nobody_reads_holds_nothing_up():
    with running(*NO_GPU, reads_log=False) as server, server.client() as client:
        for _ in range(16_000):
            client.request("GET", "/healthz", headers={"X-Request-Id": "a" * 64})
            assert client.getresponse().read()
        assert server.metrics()["log_dropped_lines_total"] > 0


def test_metrics_count_what_was_sent():
    with shared(*NO_GPU) as (ada, bob):
        sent = sum(len(bob.call("/v1/norm", "[3,4]").content) for _ in range(3))
        bob.call("/v1/norm", "[")
        ada.call("/none")
        wait_for(lambda: len(ada.log) == 5)
        metrics = ada.metrics()
    wanted = {
        'requests_total{path="/v1/norm",status="200"}': 3,
        'requests_total{path="/v1/norm",status="400"}': 1,
        'requests_total{path="none",status="404"}': 1,
        'request_duration_seconds_bucket{path="/v1/norm",le="100"}': 4,
        'request_duration_seconds_count{path="/v1/norm"}': 4,
        'received_bytes_total{path="/v1/norm"}': 16,
        'sent_bytes_total{path="/v1/norm"}': sent,
        'user_requests_total{user="bob"}': 4,
        "ready": 1,
    }
    assert {name: metrics[name] for name in wanted} == wanted


def test_metrics_describe_each_card(server, gpu):
    metrics, label = server.metrics(), f'{{gpu="{gpu["id"]}"}}'
    assert metrics[f"gpu_healthy{label}"] == 1
    assert metrics[f"gpu_memory_budget_bytes{label}"] == gpu["memory"]["budget_bytes"]
