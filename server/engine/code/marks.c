#include "engine/code/marks.h"

enum { RUN_LANES = 16 };

window window_at(uint64_t offset, uint64_t bytes, uint64_t element_bytes, unsigned grain,
                 uint64_t most_grains) {
    uint64_t from = offset - offset % element_bytes, elements = MAX(most_grains / (element_bytes >> grain), 1);
    return (window){from, from + MIN((bytes - from) / element_bytes, elements) * element_bytes};
}

marks marks_make(arena *memory, window part, unsigned grain) {
    return (marks){part, grain,
                   ARENA_NEW(memory, _Atomic uint64_t, ((part.until - part.from) >> grain) / 64 + 1)};
}

static inline void note_repeats(const marks *map, marker *own, uint64_t again) {
    uint64_t first = own->word * 64 + (uint64_t)bits_trailing_zeros(again);
    visit_note(&own->repeats, (visit_fault){(uint64_t)bits_count(again),
                                            (int64_t)(map->part.from + (first << map->grain)), 0});
}

CORE void flush(const marks *map, marker *own) {
    if (!own->bits)
        return;
    uint64_t again =
        atomic_fetch_or_explicit(&map->bits[own->word], own->bits, memory_order_relaxed) & own->bits;
    own->fresh += (uint64_t)bits_count(own->bits ^ again);
    if (again)
        note_repeats(map, own, again);
    own->bits = 0;
}

void marks_flush(const marks *map, marker *own) {
    flush(map, own);
}

CORE void add(const marks *map, marker *own, uint64_t from, uint64_t until) {
    if (CORE_UNLIKELY(from < map->part.from || until > map->part.until)) {
        if (until > map->part.until)
            visit_note(&own->beyond, (visit_fault){1, (int64_t)MAX(from, map->part.until), 0});
        from = MAX(from, map->part.from);
        until = MIN(until, map->part.until);
        if (from >= until)
            return;
    }
    uint64_t at = (from - map->part.from) >> map->grain, end = ((until - 1 - map->part.from) >> map->grain) + 1;
    for (uint64_t count; at < end; at += count) {
        count = MIN(end - at, 64 - at % 64);
        uint64_t bits = bits_mask((unsigned)count) << at % 64;
        if (at / 64 != own->word)
            flush(map, own);
        own->word = at / 64;
        if (own->bits & bits)
            note_repeats(map, own, own->bits & bits);
        own->bits |= bits;
    }
}

void marks_add(const marks *map, marker *own, int64_t offset, uint64_t bytes) {
    if (offset > -(int64_t)bytes)
        add(map, own, (uint64_t)MAX(offset, 0), (uint64_t)offset + bytes);
}

CORE bool is_run(const uint64_t *offsets, const uint64_t *mask, uint64_t step) {
    uint64_t breaks = 0;
#pragma GCC unroll 0
    for (uint64_t i = 0, expected = offsets[0]; i < RUN_LANES; i++, expected += step)
        breaks |= (offsets[i] ^ expected) | (mask[i] ^ 1);
    return !breaks;
}

CORE_CLONED_WIDE void marks_add_lanes(const marks *shared, marker *kept, const uint64_t *offsets,
                                      const uint64_t *mask, uint32_t count, unsigned width) {
    const marks map = *shared;
    marker own = *kept;
    uint64_t step = 1ULL << width, from = 0, until = 0; // a run that waits
    for (uint32_t first = 0; first < count; first += RUN_LANES) {
        if (count - first < RUN_LANES || offsets[first + 1] != offsets[first] + step ||
            !is_run(offsets + first, mask + first, step)) {
            for (uint32_t i = first; i < MIN(first + RUN_LANES, count); i++)
                if (mask[i])
                    add(&map, &own, offsets[i], offsets[i] + step);
            continue;
        }
        if (offsets[first] != until) {
            if (from != until)
                add(&map, &own, from, until);
            from = offsets[first];
        }
        until = offsets[first] + RUN_LANES * step;
    }
    if (from != until)
        add(&map, &own, from, until);
    *kept = own;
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
