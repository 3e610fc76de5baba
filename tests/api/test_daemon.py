"""Starting and stopping, flags and environment variables."""

import contextlib
import re
import signal
import subprocess

import pytest
from daemon import COMMAND, running

TABLE = b"GET /v1/map?grid=%d&block=256&format=npy HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n"


def run(*flags):
    return subprocess.run([*COMMAND, *flags], capture_output=True, text=True, timeout=60, check=False)


def test_version_is_the_one_served(server):
    assert run("--version").stdout == f"gridlensd {server.devices()['version']}\n"


def test_help_gives_each_flag_its_variable(server):
    pairs = re.findall(r"--([a-z-]+) [A-Z]+ +(\w+)", run("--help").stdout)
    assert all(variable == "GRIDLENS_" + flag.upper().replace("-", "_") for flag, variable in pairs)
    assert sum(flag.startswith("max-") for flag, _ in pairs) == len(server.devices()["limits"])


def test_a_flag_beats_its_variable():
    env = {"GRIDLENS_LISTEN": "localhost:0", "GRIDLENS_DEVICES": "none", "GRIDLENS_THREADS": "3"}
    with running("--max-body", "2 MiB", "--threads=1", env=env | {"GRIDLENS_MAX_BODY": "bad"}, listen=()) as server:
        assert re.fullmatch(
            r"gridlensd: listening on http://127.0.0.1:\d+ with no GPU .*, 1 CPU threads?\n", server.line
        )
        assert server.devices()["limits"]["body_bytes"] == 2 << 20
        assert server.call("/v1/norm", [[3, 4]] * 200_000).json["norms"] == [5] * 200_000


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--listen", "0.0.0.0:0"], "only loopback"),
        (["--listen", "[::]:0"], "only loopback"),
        (["--listen", "127.0.0.1:99999"], "a port"),
        (["--lisen", "0"], 'Did you mean "listen"'),
        (["--listen"], "needs a value"),
        (["8470"], "not a flag"),
        (["--contexts", "0"], "from 1 to 256"),
        (["--max-body", "-1"], "--max-body"),
        (["--max-body", "99999999T"], "--max-body"),
        (["--devices", "0,0"], "different GPU numbers"),
        (["--devices", "63", "--listen", "0"], "cannot use GPU 63"),
        (["--listen", "unix:"], "path has 1 to"),
        (["--listen", "127.0.0.1:0,0.0.0.0:0"], "only loopback"),
        (["--listen", "0", "--tokens", "/none/tokens"], "cannot read /none/tokens"),
        (["--new-token", "ada"], "needs --tokens"),
        (["--tls-key", "key.pem"], "both"),
        (["--request-log", "some"], "all, failed or none"),
        (["--allow-origin", "*"], "wildcard"),
        (["--allow-origin", "https://a.example/page"], "no path"),
    ],
)
def test_a_bad_start_says_why(flags, words):
    result = run(*flags)
    assert result.returncode in (1, 2) and words in result.stderr


def test_a_server_without_tokens_yet_says_how_to_add_one(tmp_path):
    (tmp_path / "tokens").write_text("# nobody\n")
    with running("--devices", "none", "--tokens", tmp_path / "tokens") as server:
        assert "--new-token" in server.call("/v1/devices").problem(401, "unauthorized")["detail"]
        server.token = run("--tokens", tmp_path / "tokens", "--new-token", "ada").stdout.strip()
        server.process.send_signal(signal.SIGHUP)
        server.logged("reloaded the tokens")
        assert (
            "--new-token" not in server.as_user("wrong").call("/v1/devices").problem(401, "unauthorized")["detail"]
        )


def test_a_taken_port_is_named(server):
    result = run("--listen", server.url.removeprefix("http://"))
    assert result.returncode == 1 and "already in use" in result.stderr


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
def test_a_stop_lets_a_reply_finish(stop):
    with running() as server, server.connect() as connection:
        connection.sendall(TABLE % 4000)
        reply = connection.makefile("rb")
        reply.peek()
        server.process.send_signal(stop)
        assert len(reply.read().split(b"\r\n\r\n", 1)[1]) == 128 + 4000 * 256 * 24
        assert server.process.wait(60) == 0


def test_a_stop_is_clean_while_replies_are_stalled_or_flowing():
    with running() as server, contextlib.ExitStack() as stack:
        connections = [stack.enter_context(server.connect()) for _ in range(6)]
        for connection in connections:
            connection.sendall(TABLE % 2**20)
            connection.recv(1)
        server.process.terminate()
        with contextlib.suppress(ConnectionError):
            while all(connection.recv(1 << 20) for connection in connections[:4]):
                pass
        assert server.process.wait(60) == 0
