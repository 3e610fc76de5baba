// Follows a bulk array as it arrives: finds its shape and its end, and cuts it into segments. It only counts
// punctuation, to keep up with the wire. The grammar is checked where the segments are converted.
#ifndef GRIDLENS_JSON_BULK_H
#define GRIDLENS_JSON_BULK_H

#include "json/segment.h"
#include "json/tally.h"

typedef struct {
    const char *name;
    enum { BULK_VECTORS, BULK_NUMBERS, BULK_INTEGERS } holds;
} bulk_field;

// What an array turned out to be. It is true once all its segments have converted.
typedef struct {
    const bulk_field *field;
    array_shape shape;
    uint64_t dimension; // of rows and objects
    uint64_t count;     // of items
    uint64_t start;     // among all the request's items
} bulk_array;

typedef struct {
    bulk_array array;
    segment open;    // the one being filled
    tally tally;     // commas and newlines are those of the open segment
    size_t searched; // bytes of it that hold no place to cut
    bool has_shape, is_closed;
    uint64_t body_bytes; // 0 if unknown
    const segment_sink *sink;
} bulk_reader;

// Starts after the opening bracket, which is just before `place`.
void bulk_begin(bulk_reader *reader, const bulk_field *field, bool is_whole_body, uint64_t start,
                text_place place, uint64_t body_bytes, const segment_sink *sink);

// Takes text up to and with the array's closing bracket, and moves `data` past it.
bool bulk_feed(bulk_reader *reader, const char **data, const char *end, problem *fault);

// Sends on what is left of an array that never closed.
bool bulk_cut_short(bulk_reader *reader, problem *fault);

// The place just after the text that has been sent on.
static inline text_place bulk_place(const bulk_reader *reader) {
    return reader->open.place;
}

void bulk_free(bulk_reader *reader);

#endif
