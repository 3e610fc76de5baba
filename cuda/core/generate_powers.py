"""Writes the rows of the table in powers.h: the leading 128 bits of each power of ten, rounded down."""

import sys
from fractions import Fraction
from pathlib import Path

LOWEST, HIGHEST = -342, 324


def row(exponent: int) -> str:
    power = Fraction(10) ** exponent
    binary_exponent = (exponent * 217706) >> 16  # as power_of_ten_log2 has it
    high, low = divmod(int(power * Fraction(2) ** (127 - binary_exponent)), 2**64)
    assert high.bit_length() == 64, "the logarithm is exact over the table"
    assert low + 1 < 2**64, "rounding up never carries"
    return f"{{0x{high:016X}ULL, 0x{low:016X}ULL}},\n"


if __name__ == "__main__":
    Path(sys.argv[1]).write_text("".join(row(exponent) for exponent in range(LOWEST, HIGHEST + 1)))
