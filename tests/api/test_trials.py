"""The quick form of each trial. They assert for themselves, and their times are not judged here."""

import pytest
from daemon import running, wait_for
from lab import ENDLESS_CHECK, begin
from trials import ANYWHERE, ON_A_GPU, outages

NEEDS_HAPROXY = pytest.mark.skipif(not outages.HAPROXY, reason="needs HAProxy")


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=[NEEDS_HAPROXY] * (name == "replicas")) for name in ANYWHERE]
)
def test_trial(name):
    assert list(ANYWHERE[name](True))


@NEEDS_HAPROXY
def test_a_disconnect_cancels_a_job_behind_haproxy():
    with running("--devices", "none") as server, outages.haproxy_before([server] * 3) as front:
        with begin(front, "/v1/check", ENDLESS_CHECK):
            wait_for(lambda: server.devices()["cpu"]["requests"])
        server.logged("path=/v1/check status=499")


@pytest.mark.usefixtures("gpu")
def test_an_illegal_address_is_recovered_from():
    assert list(ON_A_GPU["illegal-address"](True))
