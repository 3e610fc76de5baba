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

// Whole elements of a buffer, in bytes.
typedef struct {
    uint64_t from, until;
} window;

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

CORE visit_fault visit_fault_of(uint64_t count, int64_t offset, uint64_t thread) {
    visit_fault fault = {count, offset, thread};
    return fault;
}

// A site that is not an access, such as a division, counts under the first two.
enum { FAULT_HAPPENS, FAULT_MAY_HAPPEN, FAULT_MISALIGNED, FAULT_MAY_MISALIGN, FAULT_KINDS };

// A bit for each of FAULT_HAPPENS and FAULT_MISALIGNED that an access has.
CORE unsigned visit_faults_of(uint64_t buffer_bytes, visit_site site, uint64_t offset) {
    unsigned bytes = 1U << site.width;
    return (known_fits(buffer_bytes, offset, bytes) ? 0 : 1U << FAULT_HAPPENS) |
           (offset & (bytes - 1) ? 1U << FAULT_MISALIGNED : 0);
}

// Where such a fault counts, among FAULT_KINDS for each site.
CORE uint32_t visit_fault_place(visit_site site, unsigned kind, bool is_sure) {
    return site.id * FAULT_KINDS + kind + !is_sure;
}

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

// What one thread's visit adds to its block's signature.
CORE uint64_t visit_sign(uint64_t slot, uint64_t sure, uint64_t epochs, uint64_t offset) {
    return visit_mix(visit_mix(~(2 * slot + sure), epochs << 12), offset);
}

#endif
