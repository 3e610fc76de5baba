#include "json/reserve.h"

#include "base/macros.h"

#include <jansson.h>
#include <pthread.h>
#include <stddef.h>
#include <stdlib.h>

enum { RESERVE_BYTES = 16 << 20 }; // whose pages cost nothing until they are used

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Alignas(max_align_t) char reserve[RESERVE_BYTES];
static size_t used, blocks;

static void *take(size_t bytes) {
    void *memory = malloc(bytes);
    if (memory)
        return memory;
    pthread_mutex_lock(&lock);
    if (bytes <= RESERVE_BYTES - used) {
        memory = reserve + used;
        used += roundup(bytes, _Alignof(max_align_t));
        blocks++;
    }
    pthread_mutex_unlock(&lock);
    return memory;
}

static void give_back(void *memory) {
    if ((uintptr_t)memory - (uintptr_t)reserve >= RESERVE_BYTES) {
        free(memory);
        return;
    }
    pthread_mutex_lock(&lock);
    used = --blocks ? used : 0;
    pthread_mutex_unlock(&lock);
}

void reserve_install(void) {
    json_set_alloc_funcs(take, give_back);
}
