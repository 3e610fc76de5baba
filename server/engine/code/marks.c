#include "engine/code/marks.h"

enum { RUN_LANES = 16, WORDS_A_PLACE = 16, MOST_WAITING_BITS = 15 };

window window_at(uint64_t offset, uint64_t bytes, uint64_t element_bytes, unsigned grain,
                 uint64_t most_grains) {
    uint64_t from = offset - offset % element_bytes, elements = MAX(most_grains / (element_bytes >> grain), 1);
    return (window){from, from + MIN((bytes - from) / element_bytes, elements) * element_bytes};
}

typedef struct waiting_word {
    uint64_t word, bits;
} waiting_word;

marker marker_make(arena *memory, const marks *map) {
    uint64_t words = marks_grains(map) / 64;
    unsigned bits = (unsigned)MIN(64 - bits_leading_zeros(words / WORDS_A_PLACE | 1), MOST_WAITING_BITS);
    return (marker){*map, .waiting = ARENA_NEW(memory, waiting_word, 1UL << bits), .shift = 64 - bits};
}

CORE_RARE void note_repeats(marker *own, uint64_t word, uint64_t again) {
    visit_note(&own->done.repeats, marks_repeats(&own->map, word, again));
}

CORE void mark(marker *own, uint64_t word, uint64_t bits) {
    marks_set(&own->map, &own->done, word, bits);
}

CORE void gather(marker *own, waiting_word *all, unsigned shift, uint64_t word, uint64_t bits) {
    waiting_word *place = &all[word * 0x9E3779B97F4A7C15ULL >> shift];
    if (place->word != word) {
        if (place->bits)
            mark(own, place->word, place->bits);
        __builtin_prefetch(&own->map.bits[word], 1, 1);
        *place = (waiting_word){word, 0};
    }
    if (CORE_UNLIKELY(place->bits & bits))
        note_repeats(own, word, place->bits & bits);
    place->bits |= bits;
    // A full word need not wait, and its line is likely to be in the cache still.
    if (place->bits == ~0ULL) {
        mark(own, word, ~0ULL);
        place->bits = 0;
    }
}

marks_summary marker_finish(marker *own) {
    for (uint64_t i = 0; own->waiting && i <= ~0ULL >> own->shift; i++)
        if (own->waiting[i].bits)
            mark(own, own->waiting[i].word, own->waiting[i].bits);
    return own->done;
}

CORE void add_grains(marker *own, grain_range range) {
    while (range.at < range.end) {
        uint64_t word = range.at / 64, bits = marks_take_word(&range);
        if (bits == ~0ULL)
            mark(own, word, bits);
        else
            gather(own, own->waiting, own->shift, word, bits);
    }
}

// Bytes within the window.
CORE void add_range(marker *own, uint64_t from, uint64_t until) {
    add_grains(own, marks_cover(&own->map, from, until));
}

void marker_add(marker *own, int64_t offset, uint64_t bytes) {
    add_grains(own, marks_clip(&own->map, &own->done, offset, bytes));
}

CORE bool is_run(const uint64_t *offsets, const uint64_t *mask, uint64_t count, uint64_t step) {
    uint64_t breaks = 0;
#pragma GCC unroll 1
    for (uint64_t i = 0, expected = offsets[0]; i < count; i++, expected += step)
        breaks |= (offsets[i] ^ expected) | (mask[i] ^ 1);
    return !breaks;
}

CORE void add_singly(marker *own, const uint64_t *offsets, const uint64_t *mask, uint32_t count,
                     unsigned width) {
    const marker same = *own;
    for (uint32_t i = 0; i < count; i++) {
        uint64_t at = (offsets[i] - same.map.part.from) >> same.map.grain;
        if (mask[i] && width == same.map.grain)
            gather(own, same.waiting, same.shift, at / 64, 1ULL << at % 64);
        else if (mask[i])
            add_range(own, offsets[i], offsets[i] + (1U << width));
    }
}

CORE_CLONED_WIDE void marker_add_lanes(marker *own, const uint64_t *offsets, const uint64_t *mask,
                                       uint32_t count, unsigned width) {
    uint64_t step = 1ULL << width;
    if (offsets[count - 1] == offsets[0] + (count - 1) * step && is_run(offsets, mask, count, step)) {
        add_range(own, offsets[0], offsets[0] + count * step);
        return;
    }
    for (uint32_t first = 0; first < count; first += RUN_LANES) {
        if (count - first >= RUN_LANES && offsets[first + 1] == offsets[first] + step &&
            is_run(offsets + first, mask + first, RUN_LANES, step))
            add_range(own, offsets[first], offsets[first] + RUN_LANES * step);
        else
            add_singly(own, offsets + first, mask + first, MIN(count - first, RUN_LANES), width);
    }
}

visit_fault marks_find_gaps_on_host(void *context, const marks *map, uint64_t each) {
    (void)context;
    return marks_find_gaps(map, 0, marks_grains(map) / each, each);
}

visit_fault marks_count_gaps(const marks *map, uint64_t fresh, uint64_t element_bytes, gap_finder *find,
                             void *context) {
    uint64_t grains = marks_grains(map), each = element_bytes >> map->grain;
    if (fresh == grains)
        return (visit_fault){0};
    visit_fault gaps = fresh ? find(context, map, each) : (visit_fault){grains / each, 0, 0};
    return (visit_fault){each == 1 ? grains - fresh : gaps.count,
                         gaps.count ? (int64_t)(map->part.from / element_bytes) + gaps.offset : 0, 0};
}
