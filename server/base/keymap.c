#include "base/keymap.h"

enum { FIRST_SLOT_BITS = 6, MOST_SLOT_BITS = 31 };

// The slot that holds a key, or the empty one where it belongs.
static uint32_t *slot_of(const keymap *map, uint64_t key) {
    uint64_t mask = (1ULL << map->slot_bits) - 1;
    for (uint64_t at = (key ^ key >> 29) * 0x9E3779B97F4A7C15ULL >> (64 - map->slot_bits);;
         at = (at + 1) & mask)
        if (!map->slots[at] || map->entries.items[map->slots[at] - 1].key == key)
            return &map->slots[at];
}

static void grow(arena *memory, keymap *map) {
    map->slot_bits = MAX(map->slot_bits + 1, FIRST_SLOT_BITS);
    map->slots =
        ARENA_NEW(memory, uint32_t, map->slot_bits > MOST_SLOT_BITS ? SIZE_MAX : 1UL << map->slot_bits);
    for (uint32_t i = 0; i < map->entries.count; i++)
        *slot_of(map, map->entries.items[i].key) = i + 1;
}

uint64_t *keymap_at(arena *memory, keymap *map, uint64_t key) {
    if (2ULL * map->entries.count + 2 > 1ULL << map->slot_bits)
        grow(memory, map);
    uint32_t *slot = slot_of(map, key);
    if (!*slot)
        *slot = LIST_ADD(memory, map->entries, (keymap_entry){key, 0}) + 1;
    return &map->entries.items[*slot - 1].value;
}

const keymap_entry *keymap_find(const keymap *map, uint64_t key) {
    uint32_t held = map->slots ? *slot_of(map, key) : 0;
    return held ? &map->entries.items[held - 1] : NULL;
}

// The newest goes first, so that no search crosses an emptied slot.
void keymap_clear(keymap *map) {
    for (; map->entries.count > 0; map->entries.count--)
        *slot_of(map, map->entries.items[map->entries.count - 1].key) = 0;
}
