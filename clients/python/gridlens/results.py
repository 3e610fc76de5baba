"""Replies as typed objects. api/openapi.json describes each member."""

import dataclasses
import html
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any, Literal, TypeVar

import numpy as np
from numpy.typing import NDArray

from . import picture

if TYPE_CHECKING:
    import pandas as pd

IDLE = -(2**63)
"""The index of a thread that has none."""

Triple = tuple[int, int, int]
Record = TypeVar("Record")


def build(kind: type[Record], document: Mapping[str, Any], **given: Any) -> Record:
    """Fills a dataclass from a reply, where the largest integers are strings and what does not apply is absent."""
    for name, annotation in kind.__annotations__.items():
        value = document.get(name)
        if annotation in (int, int | None) and value is not None:
            value = int(value)
        given.setdefault(name, tuple(value) if isinstance(value, list) else value)
    return kind(**given)


class Table(Mapping[str, NDArray[Any]]):
    """Columns of one length, by name."""

    def __init__(self, columns: Mapping[str, NDArray[Any]]) -> None:
        self.columns = dict(columns)

    def __getitem__(self, name: str) -> NDArray[Any]:
        return self.columns[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.columns)

    def __len__(self) -> int:
        return len(self.columns)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.columns})"

    def to_pandas(self) -> "pd.DataFrame":
        """An idle thread's index is missing there."""
        import pandas as pd

        columns: dict[str, Any] = dict(self.columns)
        if "index" in columns:
            columns["index"] = pd.arrays.IntegerArray(self["index"], self["index"] == IDLE)
        return pd.DataFrame(columns)


class LaunchMap(Table):
    """The table of `Client.map`. A notebook shows it as a picture if it has the columns and is small enough."""

    def _repr_svg_(self) -> str | None:
        if "line" in self or not {"block", "index", "x", "y", "z"} <= set(self):
            return None
        return picture.draw(self, np.equal(self["index"], IDLE))


@dataclasses.dataclass(frozen=True)
class Finding:
    kind: str
    severity: Literal["error", "warning"]
    certain: bool
    message: str
    count: int
    buffer: str | None
    line: int | None
    other_line: int | None
    index: int | None
    threads: tuple[dict[str, list[int]], ...]
    cause: dict[str, Any] | None


@dataclasses.dataclass(frozen=True)
class CheckReport:
    """True only if the verdict is ok. It prints as a compiler's diagnostics."""

    verdict: Literal["ok", "incomplete", "faulty"]
    threads: int
    threads_checked: int | None
    buffers: dict[str, dict[str, Any]]
    findings: tuple[Finding, ...]
    file: str

    def __bool__(self) -> bool:
        return self.verdict == "ok"

    def __str__(self) -> str:
        lines = [
            f"{self.file}{f':{each.line}' if each.line else ''}: {each.severity}: {each.message} [{each.kind}]"
            for each in self.findings
        ]
        printable = ("".join(c if c.isprintable() else ascii(c)[1:-1] for c in line) for line in lines)
        return "\n".join([*printable, self.verdict])

    def _repr_html_(self) -> str:
        return f'<pre style="white-space: pre-wrap">{html.escape(str(self))}</pre>'


@dataclasses.dataclass(frozen=True)
class Site:
    line: int | None
    buffer: str
    space: Literal["global", "shared"]
    kind: Literal["load", "store", "atomic"]
    bytes: int
    requests: int
    sectors: int | None
    ideal_sectors: int | None
    wavefronts: int | None
    ideal_wavefronts: int | None
    certain: bool
    advice: str | None
    note: str | None


@dataclasses.dataclass(frozen=True)
class AccessReport:
    threads: int
    sampled: bool
    sites: tuple[Site, ...]
    totals: dict[str, dict[str, Any]]
    uncounted: tuple[dict[str, Any], ...]

    def to_pandas(self) -> "pd.DataFrame":
        """A row for each site."""
        import pandas as pd

        return pd.DataFrame(
            [vars(site) for site in self.sites], columns=list(Site.__annotations__)
        ).convert_dtypes()


@dataclasses.dataclass(frozen=True)
class Occupancy:
    block_threads: int
    blocks_per_sm: int
    warps_per_sm: int
    fraction: float
    limited_by: tuple[str, ...]


@dataclasses.dataclass(frozen=True)
class Plan:
    grid: Triple
    block: Triple
    threads: int
    idle_threads: int
    folded: bool
    code: str
    arch: str
    occupancy: Occupancy


@dataclasses.dataclass(frozen=True)
class Kernel:
    name: str
    symbol: str
    registers: int
    local_bytes: int
    spill_bytes: int
    spill_load_bytes: int
    shared_bytes: int
    parameter_bytes: int
    special_registers: tuple[str, ...]
    locations: tuple[dict[str, str | None], ...]
    occupancy: Occupancy


@dataclasses.dataclass(frozen=True)
class Inspection:
    arch: str
    kernels: tuple[Kernel, ...]
    uninstantiated: tuple[str, ...]
    ptx: str = dataclasses.field(repr=False)
