// Keeps things that are slow to make, by key, and drops those that were used longest ago. Any thread may use
// it.
#ifndef GRIDLENS_BASE_CACHE_H
#define GRIDLENS_BASE_CACHE_H

#include "base/buffer.h"

#include <stdint.h>
#include <sys/queue.h>

// The first member of its owner's struct, which is only read once it is in the cache.
typedef struct cache_entry {
    buffer key;
    uint64_t bytes;
    void (*destroy)(struct cache_entry *self);
    _Atomic unsigned holders;
    TAILQ_ENTRY(cache_entry) by_use;
} cache_entry;

// Gives an entry for the caller to release, or NULL.
cache_entry *cache_find(const buffer *key);

// The caller holds the entry, and still does afterwards.
void cache_add(cache_entry *entry);

void cache_hold(cache_entry *entry);
void cache_release(cache_entry *entry); // takes NULL too

void cache_clear(void);

#endif
