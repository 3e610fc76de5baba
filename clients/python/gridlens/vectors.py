"""Turns what a caller holds into an array of vectors, or says why it is not one."""

import contextlib
import itertools
import os
import re
import struct
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

AXES = {"x", "y", "z", "w"}
LABEL = re.compile(r"(.*[_ ])?id|idx|index|level_0|row|time|timestamp|date|frame|label|unnamed: \d+")


def array_of_frame(frame: Any) -> NDArray[Any]:
    """Row numbers, times and the like would pass for coordinates, and spoil every norm in silence."""
    names = [str(name).strip().lower() for name in frame.columns]
    has_axes = len(AXES.intersection(names)) > 1
    for column, name, dtype in zip(frame.columns, names, frame.dtypes, strict=True):
        if dtype.kind not in "fiu":
            raise TypeError(f"Vectors hold floats or integers, and the column {column!r} is {dtype}. Leave it out.")
        if len(names) > 1 and (LABEL.fullmatch(name) or (has_axes and name not in AXES)):
            raise ValueError(
                f"The column {column!r} may not be a coordinate. Pick those that are, as in frame[['x', 'y']], "
                "or pass frame.to_numpy() for all."
            )
    is_nullable = not all(isinstance(dtype, np.dtype) for dtype in frame.dtypes)
    return np.asarray(frame.to_numpy(float, na_value=np.nan) if is_nullable else frame)


def array_of_rows(rows: list[Any] | tuple[Any, ...]) -> NDArray[Any]:
    """Several times faster than np.asarray, which searches every value for its type and depth."""
    width = len(rows[0])
    if set(map(len, rows)) != {width}:
        at = next(at for at, row in enumerate(rows) if len(row) != width)
        raise ValueError(f"Row {at} has {len(rows[at])} values, but the first has {width}. Give all one length.")
    if width and isinstance(rows[0][0], float | int):
        with contextlib.suppress(struct.error):
            packed = b"".join(itertools.starmap(struct.Struct(f"{width}d").pack, rows))
            return np.frombuffer(packed).reshape(len(rows), width)
    return np.asarray(rows)


def array_of(values: ArrayLike) -> NDArray[Any]:
    given: object = values
    if isinstance(given, str | os.PathLike):
        raise TypeError("Vectors are an array, not a file or text. Read them with np.load or pandas.read_csv.")
    if isinstance(given, Mapping):
        raise TypeError("Vectors are rows, not a mapping. Join columns with np.column_stack or pandas.DataFrame.")
    if np.ma.is_masked(values):
        raise ValueError("The array has masked values. Fill them first, as with filled(np.nan).")
    if hasattr(given, "columns") and hasattr(given, "iloc"):
        return array_of_frame(given)
    if isinstance(given, list | tuple) and given and set(map(type, given)) <= {list, tuple}:
        array = array_of_rows(given)
    else:
        array = np.asarray(values)
    if array.dtype.names:
        raise TypeError("The array has named fields. Pass pandas.DataFrame(array), or np.column_stack of some.")
    if array.dtype.kind not in "fiu":
        raise TypeError(
            f"Vectors hold floats or integers, and these are {array.dtype}. Convert them with astype(float)."
        )
    return array
