// Writes norms that have been computed.
#ifndef GRIDLENS_CORE_NORM_TEXT_H
#define GRIDLENS_CORE_NORM_TEXT_H

#include "core/decimal_write.h"
#include "core/text_format.h"

CORE uint32_t norm_longest_text(bool single, text_format format) {
    if (format == TEXT_BINARY)
        return single ? 4 : 8;
    return (single ? DECIMAL_LONGEST_FLOAT : DECIMAL_LONGEST_DOUBLE) + 1;
}

CORE char *norm_write_not_finite(char *out, bool is_nan, text_format format) {
    if (format == TEXT_JSON)
        return is_nan ? TEXT_PUT(out, "\"NaN\"") : TEXT_PUT(out, "\"Infinity\"");
    return is_nan ? TEXT_PUT(out, "NaN") : TEXT_PUT(out, "Infinity");
}

// A CPU finds the digits of several norms before it writes any, so that their long chains of multiplications
// overlap.
#ifdef __CUDA_ARCH__
enum { NORM_TEXT_BATCH = 1 };
#else
enum { NORM_TEXT_BATCH = 32 };
#endif

CORE char *norm_write_batch(const void *norms, bool single, text_format format, uint32_t first, uint32_t count,
                            char *out) {
    const uint64_t infinity = single ? 0x7F800000 : DOUBLE_INFINITY;
    uint64_t bits[NORM_TEXT_BATCH];
    decimal_digits numbers[NORM_TEXT_BATCH];
    for (uint32_t i = 0; i < count; i++) {
        bits[i] = single ? ((const uint32_t *)norms)[first + i] : ((const uint64_t *)norms)[first + i];
        numbers[i] = decimal_of_binary(bits[i] < infinity ? bits[i] : 0, single);
    }
    for (uint32_t i = 0; i < count; i++) {
        out = CORE_UNLIKELY(bits[i] >= infinity) ? norm_write_not_finite(out, bits[i] > infinity, format)
                                                 : decimal_write_digits(out, numbers[i]);
        *out++ = format == TEXT_JSON ? ',' : '\n';
    }
    return out;
}

// Writes `count` of the floats (if `single`) or doubles in `norms`, from number `first`, as JSON or CSV.
CORE char *norm_write(const void *norms, bool single, text_format format, uint32_t first, uint32_t count,
                      char *out) {
    for (uint32_t done = 0; done < count; done += NORM_TEXT_BATCH) {
        uint32_t size = count - done < NORM_TEXT_BATCH ? count - done : (uint32_t)NORM_TEXT_BATCH;
        out = single ? norm_write_batch(norms, true, format, first + done, size, out)
                     : norm_write_batch(norms, false, format, first + done, size, out);
    }
    return out;
}

#endif
