// The CPU's way to a buffer's marks, which all workers share, and the gaps that either backend's marks leave.
#ifndef GRIDLENS_ENGINE_CODE_MARKS_H
#define GRIDLENS_ENGINE_CODE_MARKS_H

#include "base/arena.h"
#include "core/marks.h"

// The window that starts at the element with this byte, and has at most so many grains if an element allows.
window window_at(uint64_t offset, uint64_t bytes, uint64_t element_bytes, unsigned grain, uint64_t most_grains);

// One worker's way to the marks. It gathers the bits of each word for a while, which saves most atomics.
typedef struct {
    marks map;
    marks_summary done;
    struct waiting_word *waiting;
    unsigned shift; // from a hash to its place among those
} marker;

marker marker_make(arena *memory, const marks *map);

// Takes a write, of which any part may lie outside.
void marker_add(marker *own, int64_t offset, uint64_t bytes);

// The same for each thread of a block for which `mask` holds. Their offsets are aligned, and in the window.
void marker_add_lanes(marker *own, const uint64_t *offsets, const uint64_t *mask, uint32_t count,
                      unsigned width);

marks_summary marker_finish(marker *own);

// As marks_find_gaps over a whole window, on the backend that holds its bits.
typedef visit_fault gap_finder(void *context, const marks *map, uint64_t each);
gap_finder marks_find_gaps_on_host;

// The window's elements of which no part is marked, with the first. `fresh` is the number of marked grains.
visit_fault marks_count_gaps(const marks *map, uint64_t fresh, uint64_t element_bytes, gap_finder *find,
                             void *context);

#endif
