"""Each client against a daemon as a lab runs it: with tokens, TLS and a Unix socket."""

import pytest
from browser import BROWSER, DRIVER, chromium
from command_line import gridlens
from gridlens import Client, ProblemError, UnreachableError
from lab import make_certificate, shared
from selenium.webdriver import Keys


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    """Gives the daemon, its socket's address and its certificate."""
    folder = tmp_path_factory.mktemp("lab")
    certificate, key = make_certificate(folder)
    flags = ("--devices", "none", "--tls-cert", certificate, "--tls-key", key)
    listen = ("--listen", f"127.0.0.1:0,unix:{folder}/socket")
    with shared(*flags, listen=listen, curl=("--cacert", certificate)) as (server, _):
        yield server, f"unix:{folder}/socket", str(certificate)


def test_cli_needs_the_certificate_and_a_token(lab):
    server, socket, certificate = lab
    assert "--ca-file" in gridlens(server, "health", 2)
    assert gridlens(server, f"ready --ca-file {certificate}") == "ready\n"
    assert "GRIDLENS_TOKEN" in gridlens(socket, "metrics", 2)
    for url in (server.url, socket):
        trusted = {"GRIDLENS_TOKEN": server.token, "GRIDLENS_CA_FILE": certificate}
        assert "gridlens_requests_total" in gridlens(url, "metrics", **trusted)
        assert '"norms":[5]' in gridlens(url, "norm --json", stdin=b"[3, 4]", **trusted)


def test_python_needs_the_certificate_and_a_token(lab):
    server, socket, certificate = lab
    with pytest.raises(UnreachableError, match="certificate"):
        Client(server.url, token=server.token).norm([3, 4])
    for url in (server.url, socket):
        with pytest.raises(ProblemError, match="unauthorized"):
            Client(url, ca_file=certificate).norm([3, 4])
        assert Client(url, token=server.token, ca_file=certificate).norm([3, 4]).tolist() == [5]


@pytest.mark.skipif(not (BROWSER and DRIVER), reason="needs chromium and chromedriver on the PATH")
def test_the_explorer_loads_without_a_token_and_asks_for_one():
    with shared("--devices", "none") as (server, _), chromium(server.url) as page:
        assert "needs a token" in page.open().text("#findings")
        assert page.type("#token", server.token + Keys.ENTER).text(".verdict") == "No faults"
