"""Arrays as .npy on the wire. NumPy writes and reads the headers, and the values go without a copy in between."""

import io
from typing import Any

import numpy as np
from numpy.lib import format as npy_format
from numpy.typing import NDArray

from .errors import UnreachableError

MEDIA_TYPE = "application/x-npy"
PIECE_BYTES = 1 << 18


def pieces_of(array: NDArray[Any]) -> list[bytes | memoryview]:
    description = npy_format.header_data_from_array_1_0(array)
    header = io.BytesIO()
    npy_format.write_array_header_1_0(header, description)
    flat = array.ravel("F" if description["fortran_order"] else "C")
    return [header.getvalue(), flat.view(np.uint8).data]


def read(stream: io.BufferedIOBase) -> NDArray[Any]:
    npy_format.read_magic(stream)
    shape, _, dtype = npy_format.read_array_header_1_0(stream)
    array = np.empty(shape, dtype)
    rest = array.reshape(-1).view(np.uint8).data
    while rest:
        count = stream.readinto(rest[:PIECE_BYTES])
        if not count:
            raise UnreachableError("The reply ended before its last value.")
        rest = rest[count:]
    return array
