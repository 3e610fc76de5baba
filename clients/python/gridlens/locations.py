"""The reply of `Client.locate`. It stays in arrays, since a million results as objects would take seconds."""

import dataclasses
import itertools
import math
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, overload

import numpy as np
from numpy.typing import NDArray

from .results import Triple

if TYPE_CHECKING:
    import pandas as pd

OWNER_COLUMNS = ("block_x", "block_y", "block_z", "thread_x", "thread_y", "thread_z", "slot", "warp", "lane")
IN_BLOCK = 2 + len(OWNER_COLUMNS)  # the column after index, count and the owner's
LISTED_OWNERS = 8
ROWS_AT_ONCE = 4096


@dataclasses.dataclass(frozen=True)
class Owner:
    block: Triple
    thread: Triple
    slot: int
    warp: int
    lane: int


@dataclasses.dataclass(frozen=True)
class Location:
    index: int
    count: int
    owners: tuple[Owner, ...]
    in_block: bool | None


class Locations(Sequence[Location]):
    """A `Location` for each index."""

    def __init__(self, rows: NDArray[np.int64]) -> None:
        """Takes the server's table, which has a row for each listed owner."""
        self._rows = rows
        listed = np.clip(rows[:, 1], 1, LISTED_OWNERS)
        # Each row is worth one part in `listed` of its result, so a result ends where the parts come out whole.
        whole = math.lcm(*range(1, LISTED_OWNERS + 1))
        self._bounds = np.concatenate([[0], np.flatnonzero(np.cumsum(whole // listed) % whole == 0) + 1])

    def __len__(self) -> int:
        return len(self._bounds) - 1

    @overload
    def __getitem__(self, item: int) -> Location: ...
    @overload
    def __getitem__(self, item: slice) -> list[Location]: ...
    def __getitem__(self, item: int | slice) -> Location | list[Location]:
        rows = range(len(self))[item]
        return [self[row] for row in rows] if isinstance(rows, range) else next(self._built(rows, rows + 1))

    def __iter__(self) -> Iterator[Location]:
        for first in range(0, len(self), ROWS_AT_ONCE):
            yield from self._built(first, min(first + ROWS_AT_ONCE, len(self)))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)

    __hash__ = None  # type: ignore[assignment]

    def __repr__(self) -> str:
        return repr(self[:]) if len(self) <= ROWS_AT_ONCE else f"<{len(self)} locations>"

    def _built(self, first: int, end: int) -> Iterator[Location]:
        bounds = self._bounds[first : end + 1]
        rows = self._rows[bounds[0] : bounds[-1]].tolist()
        for start, stop in itertools.pairwise((bounds - bounds[0]).tolist()):
            index, count, *_ = leading = rows[start]
            owners = [
                Owner(tuple(row[2:5]), tuple(row[5:8]), *row[8:IN_BLOCK]) for row in rows[start:stop] if count
            ]
            yield Location(index, count, tuple(owners), bool(leading[IN_BLOCK]) if leading[IN_BLOCK:] else None)

    def to_pandas(self) -> "pd.DataFrame":
        """A row for each owner. An index without one has a row too, whose owner is missing."""
        import pandas as pd

        index, count, *rest = self._rows.T.copy()
        columns: dict[str, Any] = {"index": index, "count": count}
        for name, values in zip(OWNER_COLUMNS, rest, strict=False):
            columns[name] = pd.arrays.IntegerArray(values, count == 0)
        if self._rows.shape[1] > IN_BLOCK:
            columns["in_block"] = rest[-1].astype(bool)
        return pd.DataFrame(columns, copy=False)
