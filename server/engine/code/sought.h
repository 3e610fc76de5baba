// The indices whose owners a request asks for, sorted so that neighbouring threads look in neighbouring memory.
#ifndef GRIDLENS_ENGINE_CODE_SOUGHT_H
#define GRIDLENS_ENGINE_CODE_SOUGHT_H

#include "base/arena.h"

#include <stdint.h>

typedef struct {
    int64_t index;
    uint64_t place; // in the request
} sought_index;

typedef struct {
    sought_index *items; // in rising order
    uint64_t count;
    int64_t lowest;
    uint64_t *starts; // of each bucket, and the end of the last
    uint64_t buckets;
    unsigned shift;              // from an index's distance above the lowest to its bucket
    uint64_t *sieve, sieve_mask; // a bit for the low bits of each index
} sought_list;

// There is at least one index. The list lives in the arena.
sought_list sought_make(arena *memory, const int64_t *indices, uint64_t count);

// False for most indices that are not in the list.
static inline bool sought_may_hold(const sought_list *list, uint64_t index) {
    return list->sieve[(index & list->sieve_mask) / 64] >> index % 64 & 1;
}

// The first item with this index, or NULL.
const sought_index *sought_find(const sought_list *list, int64_t index);

#endif
