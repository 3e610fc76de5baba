// Writes norms that have been computed.
#ifndef GRIDLENS_CORE_NORM_TEXT_H
#define GRIDLENS_CORE_NORM_TEXT_H

#include "core/real_text.h"

CORE uint32_t norm_longest_text(bool single, text_format format) {
    if (format == TEXT_BINARY)
        return single ? 4 : 8;
    return (single ? DECIMAL_LONGEST_FLOAT : DECIMAL_LONGEST_DOUBLE) + 1;
}

// Writes `count` of the floats (if `single`) or doubles in `norms`, from number `first`, as JSON or CSV.
CORE char *norm_write(const void *norms, bool single, text_format format, uint32_t first, uint32_t count,
                      char *out) {
    return single ? real_write(norms, REAL_FLOAT_SIZE, format, first, count, out)
                  : real_write(norms, REAL_DOUBLE_SIZE, format, first, count, out);
}

#endif
