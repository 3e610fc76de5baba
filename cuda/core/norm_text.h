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

// Writes `count` of the floats (if `single`) or doubles in `norms`, from number `first`, as JSON or CSV.
CORE char *norm_write(const void *norms, bool single, text_format format, uint32_t first, uint32_t count,
                      char *out) {
    for (uint32_t i = first; i < first + count; i++) {
        double norm = single ? (double)bits_to_float(((const uint32_t *)norms)[i])
                             : bits_to_double(((const uint64_t *)norms)[i]);
        if (CORE_UNLIKELY(!(norm < bits_to_double(DOUBLE_INFINITY))))
            out = norm_write_not_finite(out, norm != norm, format);
        else
            out = single ? decimal_write_float(out, (float)norm) : decimal_write_double(out, norm);
        *out++ = format == TEXT_JSON ? ',' : '\n';
    }
    return out;
}

#endif
