// A request's values, in one growing block on the backend where the request runs.
#ifndef GRIDLENS_ENGINE_STORE_H
#define GRIDLENS_ENGINE_STORE_H

#include "engine/backend.h"

#include <pthread.h>

typedef struct {
    backend *home;  // NULL until the first store_move
    bool may_leave; // for the CPU, when the GPU has no room
    char *data;
    uint64_t capacity;
    _Atomic uint64_t used;
    pthread_rwlock_t lock;
} store;

void store_init(store *values);
void store_free(store *values);

// Makes `home` the store's backend, and takes the values there. No other thread may be using the store.
bool store_move(store *values, backend *home, problem *fault);

// Makes room for `bytes` in all, or for `likely` if that can be had, and keeps `home` and `data` as they are
// until store_let_go. Several threads may hold the store at once.
bool store_hold(store *values, uint64_t bytes, uint64_t likely, problem *fault);
void store_let_go(store *values);

bool store_write(store *values, uint64_t at, const void *data, size_t bytes, uint64_t likely, problem *fault);

#endif
