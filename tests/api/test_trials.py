"""The quick form of each trial. They assert for themselves, and their times are not judged here."""

import pytest
from trials import ANYWHERE, ON_A_GPU, outages


@pytest.mark.parametrize("name", ANYWHERE)
def test_trial(name):
    if name == "replicas" and not outages.HAPROXY:
        pytest.skip("needs HAProxy")
    assert list(ANYWHERE[name](True))


@pytest.mark.usefixtures("gpu")
def test_an_illegal_address_is_recovered_from():
    assert list(ON_A_GPU["illegal-address"](True))
