"""HTTP through urllib3: kept connections, the token, retries, and refusals as exceptions."""

import contextlib
import io
import json
import socket
import urllib.parse
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, cast

import urllib3
from urllib3.connection import HTTPConnection

from .errors import GridlensError, UnreachableError, error_of

CONNECT_SECONDS = 10


class UnixConnection(HTTPConnection):
    def __init__(self, *arguments: Any, path: str, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.path = path

    def connect(self) -> None:
        self.sock = socket.socket(socket.AF_UNIX)
        self.sock.settimeout(CONNECT_SECONDS)
        try:
            self.sock.connect(self.path)
        except OSError as error:
            raise urllib3.exceptions.NewConnectionError(self, str(error)) from error


class UnixPool(urllib3.HTTPConnectionPool):
    ConnectionCls = UnixConnection


class Transport:
    def __init__(
        self, url: str, token: str | None, ca_file: str | None, retries: int, timeout: float | None
    ) -> None:
        self.url = url
        token = (token or "").strip()
        if not all("!" <= character <= "~" for character in token):  # http.client's own error would quote it
            raise ValueError("The token has a space, a line break or an accent inside it. Give the token alone.")
        self.headers = {"Authorization": f"Bearer {token}"} if token else {}
        # No request changes anything on the server, so each may be sent again. One more try on a broken
        # connection covers a kept one that the server has just closed.
        patience = urllib3.Retry(
            total=None, connect=0, read=1, other=0, status=retries, status_forcelist=(429, 503),
            allowed_methods=None, backoff_factor=0.5, raise_on_status=False,
        )  # fmt: skip
        options: dict[str, Any] = {
            "retries": patience,
            "timeout": urllib3.Timeout(connect=CONNECT_SECONDS, read=timeout),
            "maxsize": 16,
        }
        self.pool: urllib3.HTTPConnectionPool
        if url.startswith("unix:"):
            self.pool, self.prefix = UnixPool("localhost", path=url.removeprefix("unix:"), **options), ""
            return
        address = urllib3.util.parse_url(url)
        if address.scheme == "https":
            options["ca_certs"] = ca_file
        self.pool = urllib3.connection_from_url(url, **options)
        self.prefix = (address.path or "").rstrip("/")

    def close(self) -> None:
        self.pool.close()

    @contextlib.contextmanager
    def open(
        self,
        path: str,
        body: Sequence[bytes | memoryview] | None = None,
        query: Mapping[str, object] | None = None,
        content_type: str = "application/json",
    ) -> Iterator[io.BufferedIOBase]:
        """POSTs the pieces of a body, or GETs without one. Gives an answer's content as it arrives."""
        target = self.prefix + path + (f"?{urllib.parse.urlencode(query)}" if query else "")
        headers = self.headers.copy()
        if body is not None:
            headers |= {"Content-Type": content_type, "Content-Length": str(sum(map(len, body)))}
        try:
            reply = self.pool.urlopen(
                "GET" if body is None else "POST",
                target,
                cast(Any, body),
                headers,
                redirect=False,
                preload_content=False,
            )
            with contextlib.closing(reply):
                self.require_answer(reply)
                yield cast(io.BufferedIOBase, reply)
                reply.read()  # up to its end, which frees the connection for the next call
        except urllib3.exceptions.HTTPError as error:
            raise self.explain(getattr(error, "reason", error)) from error

    def require_answer(self, reply: "urllib3.BaseHTTPResponse") -> None:
        kind = reply.headers.get("Content-Type", "")
        if kind.startswith("application/problem+json"):
            raise error_of(json.loads(reply.read()))
        if reply.status != 200 or kind.startswith("text/html"):
            raise GridlensError(f"The reply from {self.url}, of status {reply.status}, is not one of gridlens.")

    def explain(self, reason: Exception) -> UnreachableError:
        if isinstance(reason, urllib3.exceptions.NewConnectionError):
            return UnreachableError(
                f"No server answers at {self.url}. Start one with `gridlensd` (`make run` in a checkout), "
                "or name another with url= or GRIDLENS_URL."
            )
        return UnreachableError(f"The request to {self.url} failed: {reason}")
