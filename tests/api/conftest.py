import pytest
from daemon import running


@pytest.fixture(scope="session")
def server():
    with running() as daemon:
        yield daemon


@pytest.fixture(scope="session")
def gpu(server):
    """The first card, as /v1/devices has it."""
    devices = server.devices()["devices"]
    if not devices:
        pytest.skip("needs a GPU")
    return devices[0]


@pytest.fixture(scope="session", params=["cpu", "gpu"])
def backend(request):
    if request.param == "gpu":
        request.getfixturevalue("gpu")
    return request.param
