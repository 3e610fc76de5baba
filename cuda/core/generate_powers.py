"""Writes the table of powers.h: the powers of ten that fit a word, and the leading 128 bits of all."""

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
    exact = "".join(f"{10**exponent}ULL,\n" for exponent in range(20))
    leading = "".join(row(exponent) for exponent in range(LOWEST, HIGHEST + 1))
    Path(sys.argv[1]).write_text(f"{{\n{exact}}},\n{{\n{leading}}},\n")
