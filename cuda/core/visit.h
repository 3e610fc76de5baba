// What a pass over a launch does with each (thread, site, offset). Every result is a sum, an extreme or a set,
// so it does not depend on the order in which threads run.
#ifndef GRIDLENS_CORE_VISIT_H
#define GRIDLENS_CORE_VISIT_H

#include "core/known.h"
#include "core/layout.h"

typedef enum { ACCESS_READ, ACCESS_WRITE, ACCESS_ATOMIC, ACCESS_KINDS } access_kind;

enum { WIDEST_ACCESS = 32 };

typedef struct {
    uint32_t id, buffer;
    uint8_t kind;
    uint8_t width; // a logarithm of bytes
} visit_site;

typedef struct {
    uint64_t bytes;
    const uint8_t *values; // that it starts with, if they are known
    uint64_t value_bytes;
} visit_buffer;

CORE bool visit_is_sound(const visit_buffer *memory, visit_site site, uint64_t offset) {
    uint64_t within = (1U << site.width) - 1;
    return offset < (memory->bytes & ~within) && !(offset & within);
}

CORE int64_t visit_element(int64_t offset, uint64_t element_bytes) {
    return offset / (int64_t)element_bytes - (offset % (int64_t)element_bytes < 0);
}

// The last byte of an access.
CORE int64_t visit_last(int64_t offset, visit_site site) {
    int64_t more = (1 << site.width) - 1;
    return offset > INT64_MAX - more ? INT64_MAX : offset + more;
}

// The times that something went wrong, with the first thread at the lowest offset.
typedef struct {
    uint64_t count;
    int64_t offset;
    uint64_t thread;
} visit_fault;

CORE void visit_note(visit_fault *all, visit_fault more) {
    bool is_lower = more.offset < all->offset || (more.offset == all->offset && more.thread < all->thread);
    uint64_t count = all->count + more.count;
    if (more.count && (!all->count || is_lower))
        *all = more;
    all->count = count;
}

// An owner says who has touched a place: a number plus one, above a bit for each kind of access and one for
// others.
enum { OWNER_SHARED = 1 << ACCESS_KINDS, OWNER_SHIFT = ACCESS_KINDS + 1 };
#define VISIT_MOST_OWNERS ((1U << (32 - OWNER_SHIFT)) - 1)

CORE bool visit_may_conflict(unsigned kinds) {
    const unsigned mixed = 1 << ACCESS_READ | 1 << ACCESS_ATOMIC;
    return (kinds & 1 << ACCESS_WRITE) || (kinds & mixed) == mixed;
}

CORE bool visit_is_contested(uint32_t owner) {
    return (owner & OWNER_SHARED) && visit_may_conflict(owner);
}

CORE uint32_t visit_claimed(uint32_t owner, unsigned kind, uint32_t number) {
    uint32_t holder = owner >> OWNER_SHIFT;
    return owner | 1U << kind |
           (!holder                ? (number + 1) << OWNER_SHIFT
            : holder != number + 1 ? OWNER_SHARED
                                   : 0);
}

CORE uint64_t visit_mix(uint64_t hash, uint64_t more) {
    hash = (hash ^ more) * 0x9E3779B97F4A7C15ULL;
    hash = (hash ^ hash >> 32) * 0xD6E8FEB86659FD93ULL;
    return hash ^ hash >> 29;
}

#endif
