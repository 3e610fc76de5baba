"""The reply of `Client.locate`. It stays in arrays, since a million results as objects would take seconds."""

import dataclasses
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, overload

import numpy as np
from numpy.typing import NDArray

from .errors import GridlensError
from .results import Triple

if TYPE_CHECKING:
    import pandas as pd

OWNER_COLUMNS = ("block_x", "block_y", "block_z", "thread_x", "thread_y", "thread_z", "slot", "warp", "lane")
ROWS_AT_ONCE = 4096

# Each of these letters occurs in only one word of the results: index, warp (once an owner) and false.
NEW_RESULT, NEW_OWNER, NOT_IN_BLOCK = MARKS = b"xpf"
NUMBERS = b"0123456789-,"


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

    def __init__(self, reply: bytes) -> None:
        start = reply.index(b'"results":[') + len(b'"results":[')
        end = reply.rindex(b"]")
        text = reply[start:end].translate(None, bytes(set(range(256)) - set(NUMBERS + MARKS)))
        marks = np.frombuffer(text.translate(None, NUMBERS), np.uint8)
        result_marks = np.flatnonzero(marks == NEW_RESULT)
        self._owner_counts = np.add.reduceat(marks == NEW_OWNER, result_marks, dtype=np.int64)
        self._in_block = None
        if reply.find(b'"in_block"', start, start + 4096) >= 0:
            self._in_block = ~np.logical_or.reduceat(marks == NOT_IN_BLOCK, result_marks)
        # A result's numbers are its index, its count, and the columns of each owner.
        lengths = 2 + len(OWNER_COLUMNS) * self._owner_counts
        self._bounds = np.concatenate([[0], np.cumsum(lengths)])
        self._numbers = np.fromstring(text.translate(bytes.maketrans(b",", b" "), MARKS), np.int64, sep=" ")
        if len(self._numbers) != self._bounds[-1]:
            raise GridlensError("The server's results have members that this client does not know. Update it.")

    def __len__(self) -> int:
        return len(self._owner_counts)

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
        numbers = iter(self._numbers[self._bounds[first] : self._bounds[end]].tolist())
        triples = zip(numbers, numbers, numbers, strict=True)
        in_block = [None] * (end - first) if self._in_block is None else self._in_block[first:end].tolist()
        for listed, is_inside in zip(self._owner_counts[first:end].tolist(), in_block, strict=True):
            index, count = next(numbers), next(numbers)
            owners = [Owner(next(triples), next(triples), *next(triples)) for _ in range(listed)]
            yield Location(index, count, tuple(owners), is_inside)

    def to_pandas(self) -> "pd.DataFrame":
        """A row for each owner. An index without one has a row too, whose owner is missing."""
        import pandas as pd

        repeats = np.maximum(self._owner_counts, 1)
        starts = np.repeat(self._bounds[:-1], repeats)
        turns = np.arange(len(starts)) - np.repeat(np.cumsum(repeats) - repeats, repeats)
        is_missing = np.repeat(self._owner_counts == 0, repeats)
        places = starts + 2 + len(OWNER_COLUMNS) * turns
        columns: dict[str, Any] = {"index": self._numbers[starts], "count": self._numbers[starts + 1]}
        for offset, name in enumerate(OWNER_COLUMNS):
            values: NDArray[np.int64] = self._numbers.take(places + offset, mode="clip")
            columns[name] = pd.arrays.IntegerArray(values, is_missing.copy())
        if self._in_block is not None:
            columns["in_block"] = np.repeat(self._in_block, repeats)
        return pd.DataFrame(columns, copy=False)
