// A hash table from strings of bytes to records, in an arena.
#ifndef GRIDLENS_PTX_LOOKUP_H
#define GRIDLENS_PTX_LOOKUP_H

#include "base/arena.h"

// Starts zeroed.
typedef struct {
    struct lookup_entry *entries;
    uint64_t seed;
} lookup_table;

// The key's record, or NULL.
void *lookup_find(const lookup_table *table, const void *key, uint32_t length);

// The key's record, which is made of `bytes` zeros if it is new. Records never move. The key is copied.
__attribute__((returns_nonnull)) void *lookup_add(lookup_table *table, arena *memory, const void *key,
                                                  uint32_t length, size_t bytes);

#endif
