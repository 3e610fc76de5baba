import pytest
from daemon import running


@pytest.fixture(scope="session")
def server():
    with running() as daemon:
        yield daemon


@pytest.fixture(scope="session", params=["cpu", "gpu"])
def backend(request, server):
    if request.param == "gpu" and not server.devices()["devices"]:
        pytest.skip("needs a GPU")
    return request.param
