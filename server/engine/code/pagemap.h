// A map from 64-bit keys to 64-bit values that keeps neighbouring keys in one page. Neighbouring threads mostly
// touch neighbouring places, so they share a search and a cache line.
#ifndef GRIDLENS_ENGINE_CODE_PAGEMAP_H
#define GRIDLENS_ENGINE_CODE_PAGEMAP_H

#include "base/keymap.h"

enum { PAGEMAP_KEYS = 8 };

typedef struct {
    uint64_t values[PAGEMAP_KEYS];
} pagemap_page;

// Starts zeroed.
typedef struct {
    keymap numbers; // of each page, plus one; its entries are in the order of the pages
    LIST(pagemap_page) pages;
    uint64_t last_key, last_number; // of the page that was used last
} pagemap;

// The place of a key, whose value is 0 if it is new.
static inline uint64_t pagemap_place(arena *memory, pagemap *map, uint64_t key) {
    if (!map->last_number || map->last_key != key / PAGEMAP_KEYS) {
        uint64_t *number = keymap_at(memory, &map->numbers, key / PAGEMAP_KEYS);
        if (!*number)
            *number = 1 + LIST_ADD(memory, map->pages, (pagemap_page){0});
        map->last_key = key / PAGEMAP_KEYS;
        map->last_number = *number;
    }
    return (map->last_number - 1) * PAGEMAP_KEYS + key % PAGEMAP_KEYS;
}

// All places are below this.
static inline uint64_t pagemap_places(const pagemap *map) {
    return (uint64_t)map->pages.count * PAGEMAP_KEYS;
}

static inline uint64_t pagemap_key(const pagemap *map, uint64_t place) {
    return map->numbers.entries.items[place / PAGEMAP_KEYS].key * PAGEMAP_KEYS + place % PAGEMAP_KEYS;
}

// It moves when a key is added.
static inline uint64_t *pagemap_value(const pagemap *map, uint64_t place) {
    return &map->pages.items[place / PAGEMAP_KEYS].values[place % PAGEMAP_KEYS];
}

static inline uint64_t *pagemap_at(arena *memory, pagemap *map, uint64_t key) {
    return pagemap_value(map, pagemap_place(memory, map, key));
}

static inline void pagemap_clear(pagemap *map) {
    keymap_clear(&map->numbers);
    map->last_number = map->pages.count = 0;
}

#endif
