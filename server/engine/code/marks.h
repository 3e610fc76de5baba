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

// What one worker's writes to one buffer have done.
typedef struct {
    uint64_t fresh;      // grains that were marked first
    visit_fault repeats; // grains that were marked again
    visit_fault beyond;  // writes past the window
    uint64_t word, bits; // that wait to be marked, since neighbours mostly come together
} marker;

// Takes a write, of which any part may lie outside.
void marks_add(const marks *map, marker *own, int64_t offset, uint64_t bytes);

// The same for each thread of a block for which `mask` holds.
void marks_add_lanes(const marks *map, marker *own, const uint64_t *offsets, const uint64_t *mask,
                     uint32_t count, unsigned width);

void marks_flush(const marks *map, marker *own);

// The window's elements of which no part is marked, with the first. `fresh` is the number of marked grains.
visit_fault marks_find_gaps(const marks *map, uint64_t fresh, uint64_t element_bytes);

#endif
