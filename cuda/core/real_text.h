// Writes lists of floats or doubles.
#ifndef GRIDLENS_CORE_REAL_TEXT_H
#define GRIDLENS_CORE_REAL_TEXT_H

#include "core/decimal_write.h"
#include "core/text_format.h"

// Each caller passes a constant, and so gets loops of its own.
typedef enum { REAL_FLOAT_SIZE, REAL_DOUBLE_SIZE, REAL_SIGNED_DOUBLE } real_type;

CORE char *real_write_not_finite(char *out, bool is_nan, bool is_negative, text_format format) {
    out = format == TEXT_JSON ? TEXT_PUT(out, "\"") : out;
    out = is_nan ? TEXT_PUT(out, "NaN") : is_negative ? TEXT_PUT(out, "-Infinity") : TEXT_PUT(out, "Infinity");
    return format == TEXT_JSON ? TEXT_PUT(out, "\"") : out;
}

// Readers take "-0" for the integer 0, so it gets a fraction.
CORE char *real_write_signed(char *out, uint64_t bits, decimal_digits size) {
    if (CORE_UNLIKELY(bits == DOUBLE_SIGN))
        return TEXT_PUT(out, "-0.0");
    *out = '-';
    return decimal_write_digits(out + (bits >> 63), size);
}

// A CPU finds the digits of several numbers before it writes any, so that their long chains of multiplications
// overlap.
#ifdef __CUDA_ARCH__
enum { REAL_TEXT_BATCH = 1 };
#else
enum { REAL_TEXT_BATCH = 32 };
#endif

CORE char *real_write_batch(const void *reals, real_type type, text_format format, uint64_t first,
                            uint32_t count, char *out) {
    const bool single = type == REAL_FLOAT_SIZE;
    const uint64_t infinity = single ? 0x7F800000 : DOUBLE_INFINITY;
    const uint64_t sign = type == REAL_SIGNED_DOUBLE ? DOUBLE_SIGN : 0;
    uint64_t bits[REAL_TEXT_BATCH];
    decimal_digits sizes[REAL_TEXT_BATCH];
    for (uint32_t i = 0; i < count; i++) {
        bits[i] = single ? ((const uint32_t *)reals)[first + i] : ((const uint64_t *)reals)[first + i];
        uint64_t size = bits[i] & ~sign;
        sizes[i] = decimal_of_binary(size < infinity ? size : 0, single);
    }
    for (uint32_t i = 0; i < count; i++) {
        uint64_t size = bits[i] & ~sign;
        if (CORE_UNLIKELY(size >= infinity))
            out = real_write_not_finite(out, size > infinity, size != bits[i], format);
        else
            out = sign ? real_write_signed(out, bits[i], sizes[i]) : decimal_write_digits(out, sizes[i]);
        *out++ = format == TEXT_JSON ? ',' : '\n';
    }
    return out;
}

// Writes `count` of `reals`, from number `first`, as JSON or CSV.
CORE char *real_write(const void *reals, real_type type, text_format format, uint64_t first, uint32_t count,
                      char *out) {
    for (uint32_t done = 0; done < count; done += REAL_TEXT_BATCH) {
        uint32_t batch = count - done < REAL_TEXT_BATCH ? count - done : (uint32_t)REAL_TEXT_BATCH;
        out = real_write_batch(reals, type, format, first + done, batch, out);
    }
    return out;
}

#endif
