import pytest
from daemon import running
from mock_server import mocking


@pytest.fixture(scope="session")
def server():
    with running() as daemon:
        yield daemon


@pytest.fixture(scope="session")
def cpu_server():
    with running("--devices", "none") as daemon:
        yield daemon


@pytest.fixture
def mock():
    with mocking() as started:
        yield started
