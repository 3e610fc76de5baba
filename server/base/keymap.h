// A map from 64-bit keys to 64-bit values, in an arena. It remembers the order of its keys, and is emptied in
// the time that filling it took.
#ifndef GRIDLENS_BASE_KEYMAP_H
#define GRIDLENS_BASE_KEYMAP_H

#include "base/arena.h"

typedef struct {
    uint64_t key, value;
} keymap_entry;

// Starts zeroed.
typedef struct {
    LIST(keymap_entry) entries;
    uint32_t *slots; // each the position of an entry plus one, or 0
    uint32_t slot_bits;
} keymap;

// The value of a key, which is added with 0 if it is new. It moves when another is added.
uint64_t *keymap_at(arena *memory, keymap *map, uint64_t key);

// NULL if the key is absent.
const keymap_entry *keymap_find(const keymap *map, uint64_t key);

void keymap_clear(keymap *map);

#endif
