#include "ptx/lookup.h"

#include <sys/random.h>

#define uthash_malloc(bytes) arena_take(memory, 1, bytes)
#define uthash_free(pointer, bytes)
#include <uthash.h>

typedef struct lookup_entry {
    UT_hash_handle hh;
    uint64_t record[]; // and then the key
} lookup_entry;

// Users choose the keys, and could make them all collide under a hash without a secret.
static unsigned hash_of(uint64_t seed, const uint8_t *key, uint32_t length) {
    uint64_t hash = seed + length;
    for (uint32_t at = 0; at < length;) {
        uint64_t word = 0;
        for (uint32_t stop = at + MIN(length - at, 7); at < stop; at++)
            word = word << 8 | key[at];
        __uint128_t product = (__uint128_t)(hash ^ word) * (seed | 1);
        product = (__uint128_t)((uint64_t)product ^ (uint64_t)(product >> 64)) * 0x9E3779B97F4A7C15;
        hash = (uint64_t)product ^ (uint64_t)(product >> 64);
    }
    return (unsigned)hash;
}

static void *find(const lookup_table *table, const void *key, uint32_t length, unsigned hash) {
    lookup_entry *entry = NULL;
    HASH_FIND_BYHASHVALUE(hh, table->entries, key, length, hash, entry);
    return entry ? entry->record : NULL;
}

void *lookup_find(const lookup_table *table, const void *key, uint32_t length) {
    return find(table, key, length, hash_of(table->seed, key, length));
}

void *lookup_add(lookup_table *table, arena *memory, const void *key, uint32_t length, size_t bytes) {
    if (!table->entries && getrandom(&table->seed, sizeof table->seed, GRND_NONBLOCK) < 0)
        table->seed = (uintptr_t)table * 0x9E3779B97F4A7C15;
    unsigned hash = hash_of(table->seed, key, length);
    void *record = find(table, key, length, hash);
    if (record)
        return record;
    lookup_entry *entry = arena_take(memory, 1, sizeof *entry + bytes + length);
    const char *kept = memcpy((char *)entry->record + bytes, key, length);
    HASH_ADD_KEYPTR_BYHASHVALUE(hh, table->entries, kept, length, hash, entry);
    return entry->record;
}
