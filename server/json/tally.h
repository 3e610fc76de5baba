// Copies a bulk array's text while counting its punctuation, which is all that the thread on the wire has time
// for.
#ifndef GRIDLENS_JSON_TALLY_H
#define GRIDLENS_JSON_TALLY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t commas, newlines;
    int64_t depth; // of square brackets outside strings
    bool in_string, escaped;
} tally;

// Stops after the bracket that brings the depth to 0, and gives the length taken. In text that is not JSON it
// may miss that bracket. It may change all `length` bytes of `out`.
size_t tally_copy(tally *counted, char *out, const char *text, size_t length, bool uncached);

#endif
