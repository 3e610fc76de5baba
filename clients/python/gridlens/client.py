"""A method for each endpoint."""

import io
import json
import os
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Any, Literal, Self, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import fields, npy
from .fields import Axes, Backend, Code, Dtype, Expectation, Subject
from .locations import Locations
from .results import (
    AccessReport,
    CheckReport,
    Finding,
    Inspection,
    Kernel,
    LaunchMap,
    Occupancy,
    Plan,
    Site,
    Table,
    build,
)
from .transport import Transport
from .vectors import array_of

DEFAULT_URL = "http://127.0.0.1:8470"
THREAD_COLUMNS = ("block", "thread", "index", "x", "y", "z")
ACCESS_COLUMNS = ("block", "thread", "index", "line", "kind", "certain")
ARRAY_TYPES = {"indices": "<i8", "values": "<f8"}
QUERY_FIELDS = {"grid", "block", "scheme", "extent", "pitch", "from_block", "format", "backend"}
ACCESS_KINDS = np.array(["read", "write", "atomic"])


class Client:
    """Calls one server over kept connections. Threads may share it.

    `url` (which may be `unix:PATH`), `token` and `ca_file` default to GRIDLENS_URL, GRIDLENS_TOKEN and
    GRIDLENS_CA_FILE. A request that finds the server busy is sent up to `retries` more times, each after the wait
    that `Retry-After` asks for. `timeout` is the seconds that the server may stay silent.
    """

    def __init__(
        self,
        url: str | None = None,
        *,
        token: str | None = None,
        ca_file: str | None = None,
        retries: int = 3,
        timeout: float | None = 300,
    ) -> None:
        self._transport = Transport(
            url or os.environ.get("GRIDLENS_URL") or DEFAULT_URL,
            token or os.environ.get("GRIDLENS_TOKEN"),
            ca_file or os.environ.get("GRIDLENS_CA_FILE"),
            retries,
            timeout,
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._transport.close()

    def call(self, path: str, request: Mapping[str, Any] | None = None) -> dict[str, Any]:
        """POSTs any request, or GETs without one, and gives the JSON reply as it is, timings included."""
        with self._transport.open(path, None if request is None else [fields.encode(request)]) as reply:
            document: dict[str, Any] = json.load(reply)
        return document

    def _send_arrays(
        self, path: str, request: Mapping[str, Any], arrays: Mapping[str, NDArray[Any]]
    ) -> AbstractContextManager[io.BufferedIOBase]:
        """Asks for .npy. Code, and arrays that are not plain numbers, go as JSON for the server to judge."""
        request = fields.present({**request, "format": "npy"})
        is_plain = all(
            array.dtype != bool and np.can_cast(array.dtype, ARRAY_TYPES[name]) for name, array in arrays.items()
        )
        fits_query = all(name in QUERY_FIELDS and not isinstance(value, Mapping) for name, value in request.items())
        if not (is_plain and fits_query):
            return self._transport.open(path, [fields.encode({**request, **arrays})])
        wide = (np.asarray(array, ARRAY_TYPES[name]) for name, array in arrays.items())
        body = [piece for array in wide for piece in npy.pieces_of(array)]
        return self._transport.open(path, body, fields.query_of(request), npy.MEDIA_TYPE)

    def norm(
        self,
        vectors: ArrayLike,
        *,
        ord: float | Literal["inf"] = 2,
        dtype: Dtype = "float64",
        backend: Backend = "auto",
    ) -> NDArray[np.floating[Any]]:
        """The norm of each row of an array or DataFrame. A flat array is one vector."""
        query = {"ord": ord, "dtype": np.dtype(dtype).name, "backend": backend, "format": "npy"}
        body = npy.pieces_of(array_of(vectors))
        with self._transport.open("/v1/norm", body, query, npy.MEDIA_TYPE) as reply:
            return npy.read(reply)

    def map(
        self,
        grid: Axes,
        block: Axes,
        *,
        columns: Sequence[str] | None = None,
        offset: int = 0,
        limit: int | None = None,
        buffer: str | None = None,
        **subject: Unpack[Subject],
    ) -> LaunchMap:
        """A row for each thread in launch order, or for each access to a kernel's `buffer`."""
        if columns is None:
            columns = ACCESS_COLUMNS if "source" in subject or "ptx" in subject else THREAD_COLUMNS
        names = [name.strip().lower() for name in (columns.split(",") if isinstance(columns, str) else columns)]
        page = {"columns": names, "offset": offset, "limit": limit, "buffer": buffer, "format": "npy"}
        with self._transport.open(
            "/v1/map", [fields.encode({"grid": grid, "block": block, **page, **subject})]
        ) as reply:
            table = dict(zip(names, npy.read(reply).T, strict=True))
        if "kind" in table:
            table["kind"] = ACCESS_KINDS[table["kind"]]
        if "certain" in table:
            table["certain"] = table["certain"].astype(bool)
        return LaunchMap(table)

    def locate(
        self,
        grid: Axes,
        block: Axes,
        indices: ArrayLike,
        *,
        from_block: Axes | None = None,
        buffer: str | None = None,
        **subject: Unpack[Subject],
    ) -> Locations:
        """The threads that have each index."""
        # Among a list's integers, a float would round the large ones.
        exact = np.asarray(indices, None if hasattr(indices, "__array__") else object).ravel()
        request = {"grid": grid, "block": block, "from_block": from_block, "buffer": buffer, **subject}
        with self._send_arrays("/v1/locate", request, {"indices": exact}) as reply:
            return Locations(npy.read(reply))

    def check(
        self,
        grid: Axes,
        block: Axes,
        *,
        size: int | None = None,
        expect: Expectation | None = None,
        **subject: Unpack[Subject],
    ) -> CheckReport:
        """Looks for overruns, collisions, races and gaps."""
        if not fields.present(subject).keys() & {"source", "ptx", "index", "scheme"}:
            raise ValueError("Name what to check: source=, ptx=, index= or scheme=.")
        reply = self.call("/v1/check", {"grid": grid, "block": block, "size": size, "expect": expect, **subject})
        findings = tuple(build(Finding, each) for each in reply["findings"])
        return build(CheckReport, reply, findings=findings, file=fields.file_name(subject))

    def access(
        self,
        grid: Axes,
        block: Axes,
        *,
        space: Literal["global", "shared"] | None = None,
        element_bytes: int | None = None,
        **subject: Unpack[Subject],
    ) -> AccessReport:
        """Counts each line's sectors and wavefronts."""
        array = {"space": space, "element_bytes": element_bytes}
        reply = self.call("/v1/access", {"grid": grid, "block": block, **array, **subject})
        return build(AccessReport, reply, sites=tuple(build(Site, each) for each in reply["sites"]))

    def plan(
        self,
        extent: Axes,
        *,
        block: Axes | None = None,
        arch: str | None = None,
        registers: int | None = None,
        shared_bytes: int = 0,
    ) -> Plan:
        """A launch with a thread for each element. `extent` starts with x, the reverse of a NumPy shape."""
        needs = {"block": block, "arch": arch, "registers": registers, "shared_bytes": shared_bytes}
        reply = self.call("/v1/plan", {"extent": extent, **needs})
        return build(Plan, reply, occupancy=build(Occupancy, reply["occupancy"]))

    def inspect(
        self,
        source: Code,
        *,
        kernel: str | None = None,
        block: Axes | None = None,
        arch: str | None = None,
        shared_bytes: int = 0,
    ) -> Inspection:
        """Each kernel's registers, memory and occupancy, and the PTX."""
        needs = {"block": block, "arch": arch, "shared_bytes": shared_bytes}
        reply = self.call("/v1/inspect", {"source": source, "kernel": kernel, **needs})
        kernels = (build(Kernel, each, occupancy=build(Occupancy, each["occupancy"])) for each in reply["kernels"])
        return build(
            Inspection, reply, kernels=tuple(kernels), uninstantiated=tuple(reply.get("uninstantiated", ()))
        )

    def gather(
        self,
        grid: Axes,
        block: Axes,
        indices: ArrayLike,
        values: ArrayLike,
        *,
        extent: Axes | None = None,
        backend: Backend = "auto",
    ) -> Table:
        """`values[indices]`, and whether each came `from_shared`: the tile of the thread's own block."""
        arrays = {"indices": np.ravel(indices), "values": np.ravel(values)}
        request = {"grid": grid, "block": block, "extent": extent, "backend": backend}
        with self._send_arrays("/v1/gather", request, arrays) as reply:
            return Table({"values": npy.read(reply), "from_shared": npy.read(reply)})

    def probe(self, grid: Axes, block: Axes, *, offset: int = 0, limit: int | None = None) -> Table:
        """Each thread's special registers, from a launch on the server's GPU."""
        reply = self.call("/v1/probe", {"grid": grid, "block": block, "offset": offset, "limit": limit})
        return Table({name: np.array(column, np.int64) for name, column in reply["columns"].items()})

    def compare(self, count: int | None = None, *, dtype: Dtype = "float64") -> Table:
        """A row for each way to load 3-vectors, timed on the server's GPU."""
        variants = self.call("/v1/norm/compare", {"count": count, "dtype": np.dtype(dtype).name})["variants"]
        return Table({name: np.array([each[name] for each in variants]) for name in variants[0]})

    def devices(self) -> dict[str, Any]:
        """The server's GPUs, its CPU and its limits."""
        return self.call("/v1/devices")
