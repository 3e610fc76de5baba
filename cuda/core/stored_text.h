// Writes, as JSON or as it is, an array that a kernel or its CPU counterpart has left in the backend's memory.
#ifndef GRIDLENS_CORE_STORED_TEXT_H
#define GRIDLENS_CORE_STORED_TEXT_H

#include "core/real_text.h"

typedef enum { STORED_DOUBLES, STORED_INT64, STORED_BOOLEANS } stored_type;

typedef struct {
    stored_type type;
    const void *data;
} stored_job;

CORE uint32_t stored_longest(const stored_job *job, text_format format) {
    if (format == TEXT_BINARY)
        return job->type == STORED_BOOLEANS ? 1 : 8;
    if (job->type == STORED_DOUBLES)
        return DECIMAL_LONGEST_DOUBLE + sizeof "-";
    return job->type == STORED_INT64 ? sizeof "'-9223372036854775807'" : sizeof "false";
}

CORE char *stored_write(stored_job job, text_format format, uint64_t first, uint32_t count, char *out) {
    if (format == TEXT_BINARY) {
        const size_t bytes = stored_longest(&job, format);
        memcpy(out, (const char *)job.data + first * bytes, count * bytes);
        return out + count * bytes;
    }
    if (job.type == STORED_DOUBLES)
        return real_write(job.data, REAL_SIGNED_DOUBLE, TEXT_JSON, first, count, out);
    for (uint64_t at = first; at < first + count; at++) {
        if (job.type == STORED_INT64) {
            out = TEXT_PUT(decimal_write_json_integer(out, ((const int64_t *)job.data)[at]), ",");
        } else { // without a branch, which could go either way at random
            bool is_true = ((const bool *)job.data)[at];
            bytes_store(out, is_true ? 0x2C65757274ULL /* true, */ : 0x2C65736C6166ULL /* false, */);
            out += sizeof "false" - is_true;
        }
    }
    return out;
}

#endif
