// Writes integers, and floating-point numbers with the fewest digits that read back exactly
// (Giulietti, "The Schubfach way to render doubles"). Each writer gives the end of its text.
#ifndef GRIDLENS_CORE_DECIMAL_WRITE_H
#define GRIDLENS_CORE_DECIMAL_WRITE_H

#include "core/powers.h"

// Writers store whole words, so they may change this many bytes past the end of their text.
enum { DECIMAL_WRITE_AHEAD = 24 };
enum { DECIMAL_LONGEST_DOUBLE = 23, DECIMAL_LONGEST_FLOAT = 15 };

#define DECIMAL_ZEROS 0x3030303030303030ULL
#define DECIMAL_SAFE_IN_JSON ((1ULL << 53) - 1)

// digits * 10^exponent
typedef struct {
    uint64_t digits;
    int exponent;
} decimal_digits;

// The eight digit values of a number below 10^8, the most significant in the lowest byte.
CORE uint64_t decimal_split_eight(uint64_t number) {
    uint64_t upper = (uint32_t)number / 10000;
    uint64_t fours = upper | (number - upper * 10000) << 32;
    uint64_t hundreds = (fours * 10486 >> 20) & 0x0000007F0000007FULL;
    uint64_t twos = hundreds | (fours - hundreds * 100) << 16;
    uint64_t tens = (twos * 103 >> 10) & 0x000F000F000F000FULL;
    return tens | (twos - tens * 10) << 8;
}

// Writes what decimal_split_eight gave, without leading zeros.
CORE char *decimal_write_split(char *out, uint64_t values) {
    int zeros = bits_trailing_zeros(values | 1ULL << 56) >> 3;
    bytes_store(out, values >> (8 * zeros) | DECIMAL_ZEROS);
    return out + 8 - zeros;
}

CORE char *decimal_write_leading(char *out, uint64_t number) {
    return decimal_write_split(out, decimal_split_eight(number));
}

CORE char *decimal_write_eight(char *out, uint64_t number) {
    bytes_store(out, decimal_split_eight(number) | DECIMAL_ZEROS);
    return out + 8;
}

CORE char *decimal_write_unsigned(char *out, uint64_t number) {
    if (number < 100000000)
        return decimal_write_leading(out, number);
    uint64_t upper = number / 100000000;
    if (upper < 100000000)
        out = decimal_write_leading(out, upper);
    else
        out = decimal_write_eight(decimal_write_leading(out, upper / 100000000), upper % 100000000);
    return decimal_write_eight(out, number % 100000000);
}

// Quotes an integer that JavaScript would round.
CORE char *decimal_write_json_integer(char *out, int64_t number) {
    if ((uint64_t)number <= DECIMAL_SAFE_IN_JSON)
        return decimal_write_unsigned(out, (uint64_t)number);
    uint64_t size = number < 0 ? 0 - (uint64_t)number : (uint64_t)number;
    bool quoted = size > DECIMAL_SAFE_IN_JSON;
    *out = '"';
    out += quoted;
    *out = '-';
    out = decimal_write_unsigned(out + (number < 0), size);
    *out = '"';
    return out + quoted;
}

CORE int decimal_count_digits(uint64_t number) {
    int at_least = (64 - bits_leading_zeros(number | 1)) * 1233 >> 12;
    return at_least + ((number | 1) >= power_of_ten(at_least));
}

// power * factor / 2^128, made odd if that drops a fraction.
CORE uint64_t decimal_scale_to_odd(power_bits power, uint64_t factor) {
    uint128 product = (uint128)power.high * factor + ((uint128)(power.low + 1) * factor >> 64);
    return (uint64_t)(product >> 64) | ((uint64_t)product > 1);
}

// The shortest digits that round to significand * 2^binary_exponent, and among those the nearest.
// `lopsided` says that the next number down is half as far as the next one up.
CORE decimal_digits decimal_shortest(uint64_t significand, int binary_exponent, bool lopsided) {
    int tens = (binary_exponent * 1262611 - (lopsided ? 524031 : 0)) >> 22;
    int shift = binary_exponent + power_of_ten_log2(-tens) + 1;
    power_bits power = power_of_ten_bits(-tens);
    uint64_t odd = significand & 1;
    // The number and the ends of its rounding interval, in quarters of 10^tens.
    uint64_t lower = decimal_scale_to_odd(power, (4 * significand - 2 + lopsided) << shift) + odd;
    uint64_t exact = decimal_scale_to_odd(power, 4 * significand << shift);
    uint64_t upper = decimal_scale_to_odd(power, (4 * significand + 2) << shift) - odd;
    uint64_t fine = exact / 4, coarse = fine / 10;
    bool coarse_down = lower <= 40 * coarse, coarse_up = 40 * coarse + 40 <= upper;
    bool fine_down = lower <= 4 * fine, fine_up = 4 * fine + 4 <= upper;
    bool nearer_up = exact + (fine & 1) > 4 * fine + 2;
    fine += fine_up & (nearer_up | !fine_down);
    // A mask, because a branch here would go either way at random.
    uint64_t shorter = 0 - (uint64_t)((coarse != 0) & (coarse_down != coarse_up));
    decimal_digits number = {(10 * (coarse + coarse_up) & shorter) | (fine & ~shorter), tens};
    return number;
}

// The shortest form of a float or double, given by its bits, that is finite and has no sign. Its digits are
// padded with zeros to 17, unless it is 0.
CORE decimal_digits decimal_of_binary(uint64_t bits, bool single) {
    int fraction_bits = single ? 23 : 52, bias = single ? 127 : 1023;
    decimal_digits number = {0, -16};
    if (CORE_UNLIKELY(bits == 0))
        return number;
    uint64_t fraction = bits & ((1ULL << fraction_bits) - 1);
    int biased = (int)(bits >> fraction_bits);
    uint64_t significand = biased ? fraction | 1ULL << fraction_bits : fraction;
    number = decimal_shortest(significand, (biased ? biased : 1) - bias - fraction_bits,
                              fraction == 0 && biased > 1);
    int padding = 17 - decimal_count_digits(number.digits);
    number.digits *= power_of_ten(padding);
    number.exponent -= padding;
    return number;
}

// Writes what decimal_of_binary gave. From 10^15 up it uses an exponent, so that no reader takes padded digits
// for an exact integer.
CORE char *decimal_write_digits(char *out, decimal_digits number) {
    uint64_t digits = number.digits;
    int point = 17 + number.exponent;
    uint64_t upper = digits / 100000000;
    char first = (char)('0' + (uint32_t)upper / 100000000);
    uint64_t middle = decimal_split_eight((uint32_t)upper % 100000000);
    uint64_t last = decimal_split_eight(digits - upper * 100000000);
    int significant = last     ? 17 - (bits_leading_zeros(last) >> 3)
                      : middle ? 9 - (bits_leading_zeros(middle) >> 3)
                               : 1;
    bool scientific = point < -3 || point > 15;
    int whole = scientific ? 1 : point;
    // Without a branch on the size, which data on both sides of 1 would defeat: write "0.000", the digits, and
    // then over them the point and the fraction. Below 1 the fraction lands where it was, and covers the point.
    bool is_small = whole <= 0;
    bytes_store(out, 0x3030303030302E30ULL);
    out += (2 - whole) & -(int)is_small;
    whole = is_small ? 1 : whole;
    out[0] = first;
    bytes_store(out + 1, middle | DECIMAL_ZEROS);
    bytes_store(out + 9, last | DECIMAL_ZEROS);
    uint128 fraction = ((uint128)last << 64 | middle) >> (8 * (whole - 1));
    out[whole] = '.';
    bytes_store(out + whole + !is_small, (uint64_t)fraction | DECIMAL_ZEROS);
    bytes_store(out + whole + !is_small + 8, (uint64_t)(fraction >> 64) | DECIMAL_ZEROS);
    out += significant > whole ? significant + !is_small : whole;
    if (!scientific)
        return out;
    out[0] = 'e';
    out[1] = point > 0 ? '+' : '-';
    return decimal_write_leading(out + 2, (uint64_t)(point > 0 ? point - 1 : 1 - point));
}

// The value must be finite and without a sign.
CORE char *decimal_write_double(char *out, double value) {
    return decimal_write_digits(out, decimal_of_binary(bits_of_double(value), false));
}

#endif
