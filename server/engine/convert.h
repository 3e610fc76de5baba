// Turns one segment into stored values.
//
// JSON numbers always become doubles, because `dtype` may follow the array and the text is gone by then.
// Rounding such a double to a float gives the float nearest to the text, unless the double lies exactly between
// two floats. Those few are noted as nudges, to be applied if float32 is asked for.
#ifndef GRIDLENS_ENGINE_CONVERT_H
#define GRIDLENS_ENGINE_CONVERT_H

#include "engine/store.h"
#include "json/segment.h"

// One segment's nudges. Free it with free().
typedef struct nudges {
    struct nudges *next;
    uint64_t stored_at;
    size_t count;
    uint32_t items[]; // rising; twice an item's number, plus 1 if its size must grow
} nudges;

// Any thread may call it. `*found` is left alone if there are no nudges.
bool convert_segment(store *values, const segment *piece, nudges **found, problem *fault);

// Stores the norms of a raw segment's whole rows instead of the rows, which spares the host from clearing,
// filling and reading again several times the memory. The store is on the CPU, and `rows` has no data.
bool convert_to_norms(store *values, const segment *piece, const norm_job *rows, problem *fault);

// Moves each noted double to its neighbour on the side of the right float.
bool convert_apply_nudges(store *values, const nudges *list, problem *fault);

#endif
