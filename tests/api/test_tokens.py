"""Who gets in: tokens, TLS, the Unix socket, and other sites' pages."""

import hashlib
import os
import re
import signal
import socket
import stat
import subprocess

import pytest
from daemon import COMMAND, running
from lab import SMALL_TABLE, make_certificate, new_token, shared, token_file

NO_GPU = ("--devices", "none")


def line_for(user, token):
    return f"{user} sha256:{hashlib.sha256(token.encode()).hexdigest()}\n"


def failed_start(*flags):
    result = subprocess.run([*COMMAND, *flags], capture_output=True, text=True, timeout=60, check=False)
    assert (result.returncode, result.stdout) == (1, "")
    return result.stderr


@pytest.fixture(scope="module")
def ada():
    with shared(*NO_GPU, "--allow-origin", "https://a.example") as (daemon, _):
        yield daemon


def test_the_file_holds_only_hashes_and_only_its_owner_reads_it():
    with token_file("ada", "bob@lab") as (file, tokens):
        assert file.read_text() == line_for("ada", tokens[0]) + line_for("bob@lab", tokens[1])
        assert stat.S_IMODE(file.stat().st_mode) == 0o600
        assert tokens[0] != tokens[1] and re.fullmatch("gl_[0-9a-f]{64}", tokens[0])


@pytest.mark.parametrize("name", ["", "-", "a b", 'a"b', "a\nb", "uid:0", "a" * 65])
def test_a_name_that_would_need_quoting_is_refused(tmp_path, name):
    said = failed_start("--tokens", tmp_path / "tokens", "--new-token", name)
    assert "a name is" in said and said.count("\n") == 1 and not (tmp_path / "tokens").exists()


def test_only_a_whole_token_gets_in(ada):
    hashed = hashlib.sha256(ada.token.encode()).hexdigest()
    for token in (None, ada.token[:-1], ada.token + "0", ada.token.upper(), hashed):
        for path in (SMALL_TABLE, "/v1/devices", "/v1/none", "/metrics"):
            reply = ada.as_user(token).call(path)
            assert reply.problem(401, "unauthorized") and reply.headers["www-authenticate"].startswith("Bearer")
    stranger = ada.as_user(None)
    for header, status in [(f"bearer  {ada.token} ", 200), (f"Basic {ada.token}", 401), ("Bearer", 401)]:
        assert stranger.call(SMALL_TABLE, headers=[f"Authorization: {header}"]).status == status
    stranger.call("/v1/norm", b" " * 20_000_000, headers=["Expect:"]).problem(401, "unauthorized")


def test_probes_need_no_token(ada):
    assert [ada.as_user(None).call(path).json["status"] for path in ("/healthz", "/readyz")] == ["ok", "ready"]


def test_with_tokens_any_host_will_do_but_not_any_site(ada):
    host = "Host: gpu.lab.example"
    assert ada.call(SMALL_TABLE, headers=[host, "Origin: https://gpu.lab.example"]).status == 200
    ada.call(SMALL_TABLE, headers=[host, "Origin: https://other.example"]).problem(403, "forbidden")


def test_a_listed_site_may_ask_to_send_a_token_and_read_the_refusal(ada):
    page, origin = ada.as_user(None), ["Origin: https://a.example"]
    reply = page.call("/v1/norm", headers=origin, curl=["-X", "OPTIONS"])
    assert reply.status == 204 and "Authorization" in reply.headers["access-control-allow-headers"]
    reply = page.call("/v1/norm", [3, 4], headers=origin)
    assert (reply.status, reply.headers["access-control-allow-origin"]) == (401, "https://a.example")


def test_a_preflight_is_no_way_round_the_rules_of_framing(ada):
    headers = ["Origin: https://a.example", "Transfer-Encoding: gzip"]
    reply = ada.as_user(None).call("/v1/norm", headers=headers, curl=["-X", "OPTIONS"])
    assert reply.status == 501 or reply.problem(400, "malformed_request")  # libmicrohttpd 1.0 refuses it itself
    assert reply.headers["connection"] == "close"


def test_a_hangup_reloads_the_file_unless_it_is_broken():
    with token_file("ada", "bob") as (file, tokens), running(*NO_GPU, "--tokens", file, token=tokens[0]) as server:
        file.write_text("\ufeff# staff\r\n\r\n" + line_for("ada", tokens[0]).strip() + " # her laptop", newline="")
        tokens.append(new_token(file, "cy"))
        server.process.send_signal(signal.SIGHUP)
        server.logged("reloaded the tokens")
        assert [server.as_user(token).call(SMALL_TABLE).status for token in tokens] == [200, 401, 200]

        file.write_text(f"bob {tokens[1]}\n")
        server.process.send_signal(signal.SIGHUP)
        server.logged("kept the tokens")
        assert [server.as_user(token).call(SMALL_TABLE).status for token in tokens] == [200, 401, 200]
        assert server.logged("line 1 of") and tokens[1] not in "".join(server.log)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"ada\n", "line 1"),
        (b"\nada sha256:" + b"g" * 64, "line 2"),
        ((line_for("ada", "same") + line_for("bob", "same")).encode(), "same token"),
        (line_for("ada", "a").encode("utf-16"), "UTF-8"),
    ],
)
def test_a_broken_file_stops_the_start(tmp_path, content, words):
    (tmp_path / "tokens").write_bytes(content)
    assert words in failed_start("--listen", "0", "--tokens", tmp_path / "tokens")


def test_with_tokens_it_listens_beyond_loopback_and_warns_of_plain_text():
    with shared(*NO_GPU, listen=("--listen", "0.0.0.0:0")) as (server, _):
        server.url = server.url.replace("0.0.0.0", "127.0.0.1")
        assert server.call(SMALL_TABLE).status == 200 and server.logged("plain text")


def test_tls_carries_large_bodies_and_refusals_beside_a_plain_unix_socket(tmp_path):
    certificate, key = make_certificate(tmp_path)
    flags = ("--tls-cert", certificate, "--tls-key", key, "--max-body", "20M")
    listen = ("--listen", f"127.0.0.1:0,unix:{tmp_path}/socket")
    with shared(*NO_GPU, *flags, listen=listen, curl=("--cacert", certificate)) as (server, _):
        assert server.url.startswith("https://")
        assert server.call("/v1/norm", [[3, 4]] * 2_000_000).json["norms"] == [5] * 2_000_000
        endless = b"[" + b"1," * 20_000_000
        server.call("/v1/norm", endless, headers=["Transfer-Encoding: chunked"]).problem(413, "too_large")
        with pytest.raises(subprocess.CalledProcessError):
            server.call("/healthz", curl=["--tls-max", "1.1", "--ciphers", "DEFAULT@SECLEVEL=0"])
        command = ["curl", "-sS", "--unix-socket", tmp_path / "socket", "http://localhost/v1/devices"]
        assert b'"unauthorized"' in subprocess.check_output(command)


def test_a_restart_outlasts_the_loss_of_its_files_and_revives_no_token(tmp_path):
    certificate, key = make_certificate(tmp_path)
    flags = (*NO_GPU, "--tls-cert", certificate, "--tls-key", key)
    with (
        token_file("ada", "bob") as (file, tokens),
        running(*flags, "--tokens", file, token=tokens[0], curl=("--cacert", certificate), restarts=2) as server,
    ):
        file.write_text(line_for("ada", tokens[0]))
        server.process.send_signal(signal.SIGHUP)
        server.logged("reloaded the tokens")
        key.unlink()
        for spoil in (lambda: file.write_text("oops"), file.unlink):
            spoil()
            os.kill(pid := server.serving_pid(), signal.SIGKILL)
            server.logged(f"process {pid} ended")
            assert [server.as_user(token).call(SMALL_TABLE).status for token in (*tokens, None)] == [200, 401, 401]


def test_an_emptied_file_lets_nobody_in():
    with token_file("ada") as (file, tokens), running(*NO_GPU, "--tokens", file, token=tokens[0]) as server:
        file.write_text("")
        server.process.send_signal(signal.SIGHUP)
        server.logged("reloaded the tokens")
        assert [server.as_user(token).call(SMALL_TABLE).status for token in (*tokens, None)] == [401, 401]
        server.process.terminate()
        server.process.wait(60)


def test_a_key_of_another_certificate_stops_the_start(tmp_path):
    (certificate, _), (_, key) = make_certificate(tmp_path / "a"), make_certificate(tmp_path / "b")
    assert "do not match" in failed_start("--listen", "0", "--tls-cert", certificate, "--tls-key", key)


def test_a_unix_socket_replaces_a_stale_one_and_knows_its_users(tmp_path):
    path = tmp_path / "socket"
    with socket.socket(socket.AF_UNIX) as stale:
        stale.bind(str(path))
    with running(*NO_GPU, listen=("--listen", f"unix:{path}")) as server:
        assert stat.S_IMODE(path.stat().st_mode) == 0o660
        assert "already in use" in failed_start("--listen", f"unix:{path}")
        assert server.call("/v1/norm", [[3, 4]] * 500_000, headers=["Host: any"]).json["norms"] == [5] * 500_000
        server.logged(f"user=uid:{os.getuid()} from=unix method=POST")
    assert not path.exists()


def test_a_file_in_the_sockets_place_is_left_alone(tmp_path):
    (tmp_path / "notes").write_text("mine")
    assert "already in use" in failed_start("--listen", f"unix:{tmp_path}/notes")
    assert (tmp_path / "notes").read_text() == "mine"
