"""Draws a launch as SVG: each thread in its place, with its index on its block's colour."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

# Paul Tol's light scheme, which is safe for colour blindness.
COLOURS = ("#77aadd", "#ee8866", "#eedd88", "#ffaabb", "#99ddff", "#44bb99", "#bbcc33")
IDLE_COLOUR = "#dddddd"
MOST_THREADS = 4096
LINE_WIDTH = 32
CELL_HEIGHT = 20


def draw(table: Mapping[str, NDArray[Any]], is_idle: NDArray[np.bool_]) -> str | None:
    """A launch of one row is wrapped, and z layers lie below each other."""
    if not 0 < len(is_idle) <= MOST_THREADS:
        return None
    # By rank, so that the gaps of a page take no room.
    x, y, z = (np.unique(table[axis], return_inverse=True)[1] for axis in "xyz")
    if not y.any():
        y, x = np.divmod(x, LINE_WIDTH)
    labels = np.where(is_idle, "\N{MIDDLE DOT}", table["index"].astype(str))
    width = 8 + 7 * max(map(len, labels))
    lefts, tops = x * width, (y + z * (y.max() + 2)) * CELL_HEIGHT
    colours = np.where(is_idle, IDLE_COLOUR, np.take(COLOURS, table["block"] % len(COLOURS)))
    cells = "".join(
        f'<g><title>block {block}</title><rect x="{left}" y="{top}" width="{width - 1}" height="{CELL_HEIGHT - 1}" '
        f'fill="{colour}"/><text x="{left + width // 2}" y="{top + 14}">{label}</text></g>'
        for block, left, top, colour, label in zip(table["block"], lefts, tops, colours, labels, strict=True)
    )
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{lefts.max() + width}" '
        f'height="{tops.max() + CELL_HEIGHT}" font-family="monospace" font-size="11" text-anchor="middle">'
        f"{cells}</svg>"
    )
