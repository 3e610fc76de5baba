// A piece of a body's bulk data, on its way from the reader that cut it to the engine that stores it.
#ifndef GRIDLENS_JSON_SEGMENT_H
#define GRIDLENS_JSON_SEGMENT_H

#include "base/slab.h"
#include "core/array_read.h"

typedef enum {
    SEGMENT_MORE,      // more of the array follows
    SEGMENT_LAST,      // the array's closing bracket has become the last comma
    SEGMENT_CUT_SHORT, // the body ended inside the array
} segment_ending;

typedef struct {
    slab text;
    bool is_raw; // bytes to store as they are, so that only the length of `items` counts
    array_segment items;
    segment_ending ending;
    uint64_t stored_at;    // its first byte's place among all the request's values
    uint64_t likely_total; // bytes that those will take in the end
    text_place place;      // of its first byte in the body
    const char *field;     // that holds the array, or NULL if the body is the array alone
    bool may_hold_rows;    // in that field
} segment;

typedef struct {
    // Owns the segment's slab from here on, even if it fails.
    bool (*take)(void *context, const segment *piece, problem *fault);
    void *context;
    size_t segment_bytes; // at most SLAB_BYTES
    bool is_for_gpu;      // so the host need not keep the bytes in its cache
} segment_sink;

#endif
