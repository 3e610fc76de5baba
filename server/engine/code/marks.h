// A bit for each piece of a buffer that has been written, over one window of it. All workers share it.
#ifndef GRIDLENS_ENGINE_CODE_MARKS_H
#define GRIDLENS_ENGINE_CODE_MARKS_H

#include "ptx/interpreter.h"

#include <stdatomic.h>

// Whole elements of a buffer, in bytes.
typedef struct {
    uint64_t from, until;
} window;

// The window that starts at the element with this byte, and has at most so many grains if an element allows.
window window_at(uint64_t offset, uint64_t bytes, uint64_t element_bytes, unsigned grain, uint64_t most_grains);

typedef struct {
    window part;
    unsigned grain;
    _Atomic uint64_t *bits;
} marks;

marks marks_make(arena *memory, window part, unsigned grain);

// What writes to one buffer have done.
typedef struct {
    uint64_t fresh;      // grains that were marked first
    visit_fault repeats; // grains that were marked again
    visit_fault beyond;  // writes past the window
} marks_summary;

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

// The window's elements of which no part is marked, with the first. `fresh` is the number of marked grains.
visit_fault marks_find_gaps(const marks *map, uint64_t fresh, uint64_t element_bytes);

#endif
