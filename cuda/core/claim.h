// Who touches each grain in a window of a buffer, and which grains several threads contest.
#ifndef GRIDLENS_CORE_CLAIM_H
#define GRIDLENS_CORE_CLAIM_H

#include "core/atomic.h"
#include "core/visit.h"

typedef struct {
    window part;
    unsigned grain;    // a logarithm of bytes
    bool are_too_many; // threads to tell apart, so each access counts as another's
    uint32_t *owners;
} claim_map;

typedef struct {
    visit_fault contested;  // its offset is the first such grain's byte
    uint64_t contested_end; // in bytes
    visit_fault beyond;     // writes past the window
} claim_summary;

CORE void claim_grain(const claim_map *map, claim_summary *done, uint64_t offset, unsigned kind,
                      uint64_t thread) {
    uint32_t *owner = &map->owners[(offset - map->part.from) >> map->grain];
    uint32_t held = atomic_peek(owner), was = 0, wanted = 0;
    do {
        was = held;
        wanted = map->are_too_many ? visit_claimed(was, kind, 0) | (was ? OWNER_SHARED : 0)
                                   : visit_claimed(was, kind, (uint32_t)thread);
    } while (wanted != was && (held = atomic_replace(owner, was, wanted)) != was);
    if (visit_is_contested(wanted) && !visit_is_contested(was)) {
        visit_note(&done->contested, visit_fault_of(1, (int64_t)offset, 0));
        done->contested_end = number_max(done->contested_end, offset + (1U << map->grain));
    }
}

// The access is sound.
CORE void claim_access(const claim_map *map, claim_summary *done, visit_site site, uint64_t offset,
                       uint64_t thread) {
    uint64_t end = offset + (1U << site.width);
    if (end > map->part.until && site.kind != ACCESS_READ)
        visit_note(&done->beyond, visit_fault_of(1, (int64_t)number_max(offset, map->part.until), 0));
    end = number_min(end, map->part.until);
    for (offset = number_max(offset, map->part.from); offset < end; offset += 1U << map->grain)
        claim_grain(map, done, offset, site.kind, thread);
}

#endif
