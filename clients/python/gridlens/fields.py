"""The types of a request's fields, and their way into JSON."""

import dataclasses
import json
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, TypeAlias, TypedDict

import numpy as np
from numpy.typing import ArrayLike, NDArray

Axes: TypeAlias = int | Sequence[int] | str
Backend: TypeAlias = Literal["auto", "gpu", "cpu"]
Dtype: TypeAlias = Literal["float64", "float32"]
Expectation: TypeAlias = Literal["one_to_one", "unique", "in_bounds"]
Code: TypeAlias = str | os.PathLike[str]

FILE_NAME = re.compile(r"[^\n{]*\.(cuh?|ptx|cc?|cpp|h|hpp|txt)", re.IGNORECASE)


@dataclasses.dataclass(frozen=True)
class Buffer:
    """What a kernel's pointer points to: `length` elements of unknown value, or these `values`."""

    length: int | None = None
    _: dataclasses.KW_ONLY
    values: ArrayLike | None = None
    name: str | None = None
    expect: Expectation | None = None
    dtype: str | None = None


Argument: TypeAlias = (
    "float | np.number[Any] | Buffer | NDArray[Any] | Sequence[Argument] | Mapping[str, Argument] | None"
)


class Subject(TypedDict, total=False):
    """A scheme, a formula (`index`), or a kernel (`source` or `ptx`, as text or as a Path)."""

    scheme: Literal["global", "block_major", "thread_major", "block"]
    extent: Axes
    pitch: int
    index: str
    code: str
    params: Mapping[str, int]
    source: Code
    ptx: Code
    kernel: str | None
    args: Sequence[Argument]
    shared_bytes: int
    backend: Backend


def is_same_memory(first: Buffer | NDArray[Any], second: Buffer | NDArray[Any]) -> bool:
    if isinstance(first, Buffer) or isinstance(second, Buffer):
        return first is second
    if (first.ctypes.data, first.nbytes) == (second.ctypes.data, second.nbytes):
        return True
    if np.shares_memory(first, second):
        raise ValueError("Two arrays overlap in part, which a check cannot model. Pass the whole array twice.")
    return False


def plain_buffer(memory: Buffer | NDArray[Any]) -> dict[str, Any]:
    """The server refuses an array whose elements are not as wide as the kernel's."""
    if isinstance(memory, Buffer):
        return present(vars(memory) | {"values": None if memory.values is None else np.ravel(memory.values)})
    return {"length": memory.size, "element_bytes": memory.itemsize}


def plain_arguments(argument: object, seen: list[tuple[Buffer | NDArray[Any], dict[str, Any]]]) -> object:
    """Memory that is given twice gets one name, and so is one buffer, as in a launch."""
    if isinstance(argument, Buffer) or (isinstance(argument, np.ndarray) and argument.ndim):
        buffer = plain_buffer(argument)
        for number, (memory, earlier) in enumerate(seen):
            if is_same_memory(memory, argument):
                return buffer | {"name": earlier.setdefault("name", f"buffer{number}")}
        seen.append((argument, buffer))
        return buffer
    if isinstance(argument, Mapping):
        return {name: plain_arguments(member, seen) for name, member in argument.items()}
    if isinstance(argument, list | tuple):
        return [plain_arguments(member, seen) for member in argument]
    return argument


def plain(value: object) -> object:
    if isinstance(value, os.PathLike):
        try:
            return Path(value).read_text(encoding="utf-8")
        except UnicodeDecodeError as error:
            raise ValueError(f"{value} is not UTF-8. Save it as UTF-8.") from error
    if isinstance(value, range) or hasattr(value, "__array__"):
        return np.asarray(value).tolist()
    raise TypeError(f"A request cannot hold a {type(value).__name__}.")


def present(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}


def encode(fields: Mapping[str, Any]) -> bytes:
    """Leaves out the fields that are None."""
    body = present(fields)
    for name in ("source", "ptx"):
        if isinstance(text := body.get(name), str) and FILE_NAME.fullmatch(text):
            raise ValueError(f"A string is the code itself. To read the file, pass Path({text!r}).")
    file = body.get("source")
    if isinstance(file, os.PathLike) and Path(file).suffix.lower() == ".ptx" and "ptx" not in body:
        body["ptx"] = body.pop("source")
    if "args" in body:
        body["args"] = plain_arguments(body["args"], [])
    return json.dumps(body, default=plain, separators=(",", ":")).encode()


def query_of(fields: Mapping[str, Any]) -> dict[str, str]:
    """For words, numbers and lists of numbers."""
    return {name: ",".join(map(str, np.ravel(np.asarray(value, object)))) for name, value in fields.items()}


def file_name(subject: Mapping[str, Any]) -> str:
    """What findings' lines count in."""
    code = subject.get("source", subject.get("ptx"))
    if isinstance(code, os.PathLike):
        return str(code)
    return "<kernel>" if code else "<formula>" if "index" in subject else "<scheme>"
