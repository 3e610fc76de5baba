#include "base/cache.h"

#include "base/budget.h"

#include <pthread.h>
#include <string.h>

enum { MOST_ENTRIES = 512, MOST_BYTES = 128 << 20, SHARE_OF_BUDGET = 16 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static TAILQ_HEAD(entry_list, cache_entry) entries = TAILQ_HEAD_INITIALIZER(entries);
static uint64_t count, bytes;

void cache_hold(cache_entry *entry) {
    entry->holders++;
}

void cache_release(cache_entry *entry) {
    if (!entry || --entry->holders > 0)
        return;
    buffer_free(&entry->key);
    entry->destroy(entry);
}

cache_entry *cache_find(const buffer *key) {
    pthread_mutex_lock(&lock);
    cache_entry *entry = TAILQ_FIRST(&entries);
    while (entry && (entry->key.length != key->length || memcmp(entry->key.data, key->data, key->length) != 0))
        entry = TAILQ_NEXT(entry, by_use);
    if (entry) {
        cache_hold(entry);
        TAILQ_REMOVE(&entries, entry, by_use);
        TAILQ_INSERT_HEAD(&entries, entry, by_use);
    }
    pthread_mutex_unlock(&lock);
    return entry;
}

// Called with the lock.
static void shrink(uint64_t most_entries, uint64_t most_bytes) {
    while (count > most_entries || bytes > most_bytes) {
        cache_entry *oldest = TAILQ_LAST(&entries, entry_list);
        TAILQ_REMOVE(&entries, oldest, by_use);
        count--;
        bytes -= oldest->bytes + oldest->key.length;
        cache_release(oldest);
    }
}

void cache_add(cache_entry *entry) {
    pthread_mutex_lock(&lock);
    cache_hold(entry);
    TAILQ_INSERT_HEAD(&entries, entry, by_use);
    count++;
    bytes += entry->bytes + entry->key.length;
    shrink(MOST_ENTRIES, MIN(MOST_BYTES, host_budget.capacity / SHARE_OF_BUDGET));
    pthread_mutex_unlock(&lock);
}

void cache_clear(void) {
    pthread_mutex_lock(&lock);
    shrink(0, 0);
    pthread_mutex_unlock(&lock);
}
