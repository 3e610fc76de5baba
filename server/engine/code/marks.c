#include "engine/code/marks.h"

enum { RUN_LANES = 16, WORDS_A_PLACE = 16, MOST_WAITING_BITS = 15 };

window window_at(uint64_t offset, uint64_t bytes, uint64_t element_bytes, unsigned grain,
                 uint64_t most_grains) {
    uint64_t from = offset - offset % element_bytes, elements = MAX(most_grains / (element_bytes >> grain), 1);
    return (window){from, from + MIN((bytes - from) / element_bytes, elements) * element_bytes};
}

marks marks_make(arena *memory, window part, unsigned grain) {
    return (marks){part, grain,
                   ARENA_NEW(memory, _Atomic uint64_t, ((part.until - part.from) >> grain) / 64 + 1)};
}

typedef struct waiting_word {
    uint64_t word, bits;
} waiting_word;

marker marker_make(arena *memory, const marks *map) {
    uint64_t words = ((map->part.until - map->part.from) >> map->grain) / 64;
    unsigned bits = (unsigned)MIN(64 - bits_leading_zeros(words / WORDS_A_PLACE | 1), MOST_WAITING_BITS);
    return (marker){*map, .waiting = ARENA_NEW(memory, waiting_word, 1UL << bits), .shift = 64 - bits};
}

CORE_RARE void note_repeats(marker *own, uint64_t word, uint64_t again) {
    uint64_t first = word * 64 + (uint64_t)bits_trailing_zeros(again);
    visit_note(&own->done.repeats, (visit_fault){(uint64_t)bits_count(again),
                                                 (int64_t)(own->map.part.from + (first << own->map.grain)), 0});
}

CORE void mark(marker *own, uint64_t word, uint64_t bits) {
    _Atomic uint64_t *shared = &own->map.bits[word];
    uint64_t again = bits == ~0ULL ? atomic_exchange_explicit(shared, bits, memory_order_relaxed)
                                   : atomic_fetch_or_explicit(shared, bits, memory_order_relaxed) & bits;
    own->done.fresh += (uint64_t)bits_count(bits ^ again);
    if (CORE_UNLIKELY(again))
        note_repeats(own, word, again);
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
}

marks_summary marker_finish(marker *own) {
    for (uint64_t i = 0; own->waiting && i <= ~0ULL >> own->shift; i++)
        if (own->waiting[i].bits)
            mark(own, own->waiting[i].word, own->waiting[i].bits);
    return own->done;
}

// Bytes within the window.
CORE void add_range(marker *own, uint64_t from, uint64_t until) {
    const marks map = own->map;
    uint64_t at = (from - map.part.from) >> map.grain, end = ((until - 1 - map.part.from) >> map.grain) + 1;
    for (uint64_t count; at < end; at += count) {
        count = MIN(end - at, 64 - at % 64);
        if (count == 64)
            mark(own, at / 64, ~0ULL);
        else
            gather(own, own->waiting, own->shift, at / 64, bits_mask((unsigned)count) << at % 64);
    }
}

void marker_add(marker *own, int64_t offset, uint64_t bytes) {
    const window part = own->map.part;
    if (offset <= -(int64_t)bytes)
        return;
    uint64_t from = MAX((uint64_t)MAX(offset, 0), part.from), until = (uint64_t)offset + bytes;
    if (until > part.until)
        visit_note(&own->done.beyond, (visit_fault){1, (int64_t)MAX(from, part.until), 0});
    if (from < MIN(until, part.until))
        add_range(own, from, MIN(until, part.until));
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

// The first grain from `at` on that is marked, or is not; else `end`.
static uint64_t find_grain(const marks *map, uint64_t at, uint64_t end, bool is_marked) {
    for (; at < end; at = (at | 63) + 1) {
        uint64_t word = atomic_load_explicit(&map->bits[at / 64], memory_order_relaxed);
        uint64_t found = (is_marked ? word : ~word) >> at % 64;
        if (found)
            return MIN(at + (uint64_t)bits_trailing_zeros(found), end);
    }
    return end;
}

visit_fault marks_find_gaps(const marks *map, uint64_t fresh, uint64_t element_bytes) {
    uint64_t grains = (map->part.until - map->part.from) >> map->grain, each = element_bytes >> map->grain;
    int64_t base = (int64_t)(map->part.from / element_bytes);
    visit_fault gaps = {0};
    if (fresh == grains || each == 1)
        return (visit_fault){grains - fresh,
                             fresh == grains ? 0 : base + (int64_t)find_grain(map, 0, grains, false), 0};
    for (uint64_t element = 0; element < grains / each;) {
        uint64_t written = fresh ? find_grain(map, element * each, grains, true) / each : grains / each;
        visit_note(&gaps, (visit_fault){written - element, base + (int64_t)element, 0});
        element = written + 1;
    }
    return gaps;
}
