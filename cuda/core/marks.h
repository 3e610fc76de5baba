// A bit for each piece of a buffer that has been written, over one window of it.
#ifndef GRIDLENS_CORE_MARKS_H
#define GRIDLENS_CORE_MARKS_H

#include "core/atomic.h"
#include "core/visit.h"

typedef struct {
    window part;
    unsigned grain; // a logarithm of bytes
    uint64_t *bits; // NULL where no marks are wanted
} marks;

// What writes to one buffer have done.
typedef struct {
    uint64_t fresh;      // grains that were marked first
    visit_fault repeats; // grains that were marked again
    visit_fault beyond;  // writes past the window
} marks_summary;

// They count from the start of the window.
typedef struct {
    uint64_t at, end;
} grain_range;

CORE uint64_t marks_grains(const marks *map) {
    return (map->part.until - map->part.from) >> map->grain;
}

CORE uint64_t marks_words(const marks *map) {
    return marks_grains(map) / 64 + 1;
}

CORE visit_fault marks_repeats(const marks *map, uint64_t word, uint64_t again) {
    uint64_t first = word * 64 + (uint64_t)bits_trailing_zeros(again);
    return visit_fault_of((uint64_t)bits_count(again), (int64_t)(map->part.from + (first << map->grain)), 0);
}

CORE void marks_set(const marks *map, marks_summary *done, uint64_t word, uint64_t bits) {
    uint64_t again = atomic_set_bits(&map->bits[word], bits) & bits;
    done->fresh += (uint64_t)bits_count(bits ^ again);
    if (CORE_UNLIKELY(again))
        visit_note(&done->repeats, marks_repeats(map, word, again));
}

// Of some bytes within the window.
CORE grain_range marks_cover(const marks *map, uint64_t from, uint64_t until) {
    grain_range range = {(from - map->part.from) >> map->grain,
                         ((until - 1 - map->part.from) >> map->grain) + 1};
    return range;
}

// Of a write, any part of which may lie outside the window.
CORE grain_range marks_clip(const marks *map, marks_summary *done, int64_t offset, uint64_t bytes) {
    const grain_range none = {0, 0};
    if (offset <= -(int64_t)bytes)
        return none;
    uint64_t from = number_max(offset < 0 ? 0 : (uint64_t)offset, map->part.from),
             until = (uint64_t)offset + bytes;
    if (until > map->part.until)
        visit_note(&done->beyond, visit_fault_of(1, (int64_t)number_max(from, map->part.until), 0));
    until = number_min(until, map->part.until);
    return from < until ? marks_cover(map, from, until) : none;
}

// Takes from a range the grains of its first word, and gives their bits there.
CORE uint64_t marks_take_word(grain_range *range) {
    uint64_t skipped = range->at % 64, count = number_min(range->end - range->at, 64 - skipped);
    range->at += count;
    return bits_mask((unsigned)count) << skipped;
}

// The first grain from `at` on that is marked, or is not; else `end`.
CORE uint64_t marks_find(const marks *map, uint64_t at, uint64_t end, bool is_marked) {
    for (; at < end; at = (at | 63) + 1) {
        uint64_t found = (is_marked ? map->bits[at / 64] : ~map->bits[at / 64]) >> at % 64;
        if (found)
            return number_min(at + (uint64_t)bits_trailing_zeros(found), end);
    }
    return end;
}

// Those of some elements, of `each` grains, of which no part is marked, with the first. They count from the
// start of the window. Where an element is one grain, only the first stretch of them is counted.
CORE visit_fault marks_find_gaps(const marks *map, uint64_t element, uint64_t end, uint64_t each) {
    visit_fault gaps = {0, 0, 0};
    while (element < end && !(each == 1 && gaps.count)) {
        element = marks_find(map, element * each, end * each, false) / each;
        uint64_t written = marks_find(map, element * each, end * each, true) / each;
        visit_note(&gaps, visit_fault_of(written - element, (int64_t)element, 0));
        element = written + 1;
    }
    return gaps;
}

#endif
