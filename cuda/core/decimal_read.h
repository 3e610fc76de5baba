// Reads JSON numbers: exact integers, and correctly rounded doubles by the Eisel-Lemire method
// (Lemire, "Number Parsing at a Gigabyte per Second"; Mushtak and Lemire, "Fast Number Parsing Without
// Fallback").
#ifndef GRIDLENS_CORE_DECIMAL_READ_H
#define GRIDLENS_CORE_DECIMAL_READ_H

#include "core/powers.h"

// Readers look this many bytes past the end of their text.
enum { DECIMAL_READ_AHEAD = 32 };
enum { DECIMAL_KEPT_DIGITS = 19 };

// digits * 10^exponent. `truncated` says that a digit other than 0 followed the ones that were kept.
typedef struct {
    uint64_t digits;
    int64_t exponent;
    bool negative, truncated;
} decimal;

CORE bool decimal_is_digit(char c) {
    return (unsigned char)(c - '0') < 10;
}

// Eight digit values, the most significant in the lowest byte, as one number.
CORE uint64_t decimal_join_eight(uint64_t values) {
    values = (values * (10 * 0x100 + 1) >> 8) & 0x00FF00FF00FF00FFULL;
    values = (values * (100 * 0x10000 + 1) >> 16) & 0x0000FFFF0000FFFFULL;
    return values * (10000 * 0x100000000ULL + 1) >> 32;
}

// The top bit of each byte that is not a digit's value, at least up to the first such.
CORE uint64_t decimal_mark_others(uint64_t values) {
    return ((values + 0x7676767676767676ULL) | values) & 0x8080808080808080ULL;
}

// Appends a run of digits, eight at a time. More than 19 in all wrap around, and the caller starts again.
CORE const char *decimal_scan_run(const char *at, uint64_t *digits) {
    for (;;) {
        uint64_t values = bytes_load(at) ^ 0x3030303030303030ULL;
        uint64_t others = decimal_mark_others(values);
        if (others) {
            int count = bits_trailing_zeros(others) >> 3;
            *digits = *digits * power_of_ten(count) + decimal_join_eight(values << 8 << (56 - 8 * count));
            return at + count;
        }
        *digits = *digits * 100000000 + decimal_join_eight(values);
        at += 8;
    }
}

// Keeps the leading significant digits of a long number. The exponent counts the ones that it drops.
CORE_RARE decimal decimal_shorten(const char *at, const char *end) {
    decimal number = {0, 0, false, false};
    for (int kept = 0; at < end; at++) {
        if (*at == '.')
            continue;
#ifndef __CUDA_ARCH__ // a GPU loads an unaligned word byte by byte
        uint64_t values = bytes_load(at) ^ 0x3030303030303030ULL;
        if (number.digits && kept + 8 <= DECIMAL_KEPT_DIGITS && !decimal_mark_others(values)) {
            number.digits = number.digits * 100000000 + decimal_join_eight(values);
            kept += 8;
            at += 7;
            continue;
        }
#endif
        if (kept < DECIMAL_KEPT_DIGITS) {
            number.digits = number.digits * 10 + (uint64_t)(*at - '0');
            kept += number.digits != 0;
        } else {
            number.exponent++;
            number.truncated |= *at != '0';
        }
    }
    return number;
}

CORE const char *decimal_scan_exponent(const char *at, int64_t *exponent) {
    bool negative = *at == '-';
    at += negative || *at == '+';
    if (!decimal_is_digit(*at))
        return NULL;
    int64_t size = 0;
    for (; decimal_is_digit(*at); at++)
        if (size < (1LL << 48)) // beyond any count of digits that could offset it
            size = size * 10 + (*at - '0');
    *exponent += negative ? -size : size;
    return at;
}

// Gives the end of the JSON number at `at`, or NULL if none starts there.
CORE const char *decimal_scan(const char *at, decimal *number) {
    number->negative = *at == '-';
    number->truncated = false;
    number->exponent = 0;
    at += number->negative;
    const char *start = at;
    uint64_t digits = 0;
    if (at[1] == '.' && decimal_is_digit(*at)) // the usual whole part, in a fraction of the time
        digits = (uint64_t)(*at++ - '0');
    else
        at = decimal_scan_run(at, &digits);
    int64_t count = at - start;
    if (CORE_UNLIKELY((count == 0) | ((*start == '0') & (count > 1))))
        return NULL;
    if (*at == '.') {
        const char *fraction = at + 1;
        at = decimal_scan_run(fraction, &digits);
        if (CORE_UNLIKELY(at == fraction))
            return NULL;
        number->exponent = fraction - at;
        count += at - fraction;
    }
    number->digits = digits;
    if (CORE_UNLIKELY(count > DECIMAL_KEPT_DIGITS)) {
        decimal leading = decimal_shorten(start, at);
        number->digits = leading.digits;
        number->exponent += leading.exponent;
        number->truncated = leading.truncated;
    }
    return (*at | 0x20) == 'e' ? decimal_scan_exponent(at + 1, &number->exponent) : at;
}

// The bits of the double nearest to digits * 10^exponent, ties to even.
CORE uint64_t decimal_round(uint64_t digits, int64_t exponent) {
    if (CORE_UNLIKELY(digits == 0 || exponent < POWER_LOWEST))
        return 0;
    if (CORE_UNLIKELY(exponent > 308))
        return DOUBLE_INFINITY;
    int zeros = bits_leading_zeros(digits);
    uint64_t normal = digits << zeros;
    power_bits power = power_of_ten_bits((int)exponent);
    uint128 product = (uint128)normal * power.high;
    if (CORE_UNLIKELY(((uint64_t)(product >> 64) & 0x1FF) == 0x1FF)) {
        // Reciprocals of the powers of five that fit a word are rounded up, so that exact quotients stay exact.
        uint64_t low = power.low + (exponent < 0 && exponent >= -27);
        product += (uint128)normal * low >> 64;
    }
    uint64_t high = (uint64_t)(product >> 64);
    int spare = 9 + (int)(high >> 63);
    uint64_t halves = high >> spare; // the significand and one rounding bit
    int biased = power_of_ten_log2((int)exponent) + spare - zeros + 1077;
    if (CORE_UNLIKELY(biased <= 0))
        return biased <= -63 ? 0 : ((halves >> (1 - biased)) + 1) >> 1;
    if (CORE_UNLIKELY((uint64_t)product <= 1) && exponent >= -4 && exponent <= 23 && (halves & 3) == 1 &&
        halves << spare == high)
        halves--;
    uint64_t bits = ((uint64_t)(biased - 1) << 52) + ((halves + 1) >> 1);
    return bits < DOUBLE_INFINITY ? bits : DOUBLE_INFINITY;
}

// Whether a positive double lies halfway between two floats, where rounding twice can differ from rounding
// once.
CORE bool decimal_splits_floats(uint64_t bits) {
    if ((bits & 0xFFFFFFF) != 0)
        return false;
    int exponent = (int)(bits >> 52) - 1023;
    if (exponent < -150 || exponent > 127)
        return false;
    int dropped = exponent < -126 ? 29 - 126 - exponent : 29;
    return bits_trailing_zeros(bits | 1ULL << 52) == dropped - 1;
}

// Gives the bits of the nearest double. Returns false if the dropped digits decide that double, or if the
// double does not decide the nearest float. strtod and strtof settle those.
CORE bool decimal_to_double(const decimal *number, uint64_t *bits) {
    bool is_exact = number->exponent == 0 && number->digits >> 53 == 0;
    uint64_t size = is_exact ? bits_of_double((double)(int64_t)number->digits)
                             : decimal_round(number->digits, number->exponent);
    *bits = size | (uint64_t)number->negative << 63;
    if (CORE_UNLIKELY(number->truncated) && decimal_round(number->digits + 1, number->exponent) != size)
        return false;
    return is_exact || !decimal_splits_floats(size);
}

typedef enum { DECIMAL_WHOLE, DECIMAL_FRACTION, DECIMAL_TOO_LARGE } decimal_fit;

CORE decimal_fit decimal_to_integer(const decimal *number, int64_t *value) {
    uint64_t size = number->digits;
    if (size != 0 && number->exponent > 0) {
        if (number->exponent > 18 || size > INT64_MAX / power_of_ten((int)number->exponent))
            return DECIMAL_TOO_LARGE;
        size *= power_of_ten((int)number->exponent);
    } else if (size != 0 && number->exponent < 0) {
        if (number->exponent < -18 || size % power_of_ten((int)-number->exponent) != 0)
            return DECIMAL_FRACTION;
        size /= power_of_ten((int)-number->exponent);
    }
    if (size > INT64_MAX)
        return DECIMAL_TOO_LARGE;
    *value = number->negative ? -(int64_t)size : (int64_t)size;
    return number->truncated ? DECIMAL_FRACTION : DECIMAL_WHOLE;
}

#endif
