"""What the tests and trials of a shared server have in common: users, and jobs that hold on to it."""

import contextlib
import json
import subprocess
import tempfile
from pathlib import Path

from daemon import COMMAND, running

SMALL_TABLE = "/v1/map?grid=1&block=1"
LARGEST_TABLE = "/v1/map?grid=1048576&block=256"
# 2^36 threads that each loop, which outlasts any test.
ENDLESS_CHECK = {
    "grid": 2**26,
    "block": 1024,
    "code": "unsigned h = blockIdx.x ^ threadIdx.x; for (int i = 0; i < 20000; i++) h = h * h + i;",
    "index": "h % 1000",
    "size": 1000,
    "expect": "in_bounds",
}


def new_token(file, user):
    command = [COMMAND[-1], "--tokens", file, "--new-token", user]
    return subprocess.check_output(command, text=True).strip()


@contextlib.contextmanager
def token_file(*users):
    """Gives the file and each user's token."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "tokens")
        yield file, [new_token(file, user) for user in users]


@contextlib.contextmanager
def shared(*flags, **options):
    """Gives one daemon as ada sees it, and as bob does."""
    with (
        token_file("ada", "bob") as (file, tokens),
        running("--tokens", file, *flags, token=tokens[0], **options) as ada,
    ):
        yield ada, ada.as_user(tokens[1])


def make_certificate(folder):
    folder.mkdir(exist_ok=True)
    files = (folder / "certificate.pem", folder / "key.pem")
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=gridlens"
    more = ["-addext", "subjectAltName=IP:127.0.0.1", "-out", files[0], "-keyout", files[1]]
    subprocess.run([*command.split(), *more], check=True, capture_output=True)
    return files


def request_bytes(server, path, body=None, length=None, headers=()):
    """A request as it is sent. With a `length` the body is only its start."""
    if body is not None and not isinstance(body, bytes):
        body = json.dumps(body).encode()
    lines = [f"{'GET' if body is None else 'POST'} {path} HTTP/1.1", "Host: localhost", *headers]
    lines += [f"{name}: {value}" for name, value in server.credentials.items()]
    lines += [] if body is None else [f"Content-Length: {length or len(body)}"]
    return "\r\n".join([*lines, "", ""]).encode() + (body or b"")


def begin(server, *request, **options):
    """Sends what `request_bytes` gives, and leaves the connection to the caller."""
    connection = server.connect()
    connection.sendall(request_bytes(server, *request, **options))
    return connection
