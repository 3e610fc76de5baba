#include "engine/store.h"

#include "engine/backends.h"

#define TRUSTED_AT_ONCE (32ULL << 20)

void store_init(store *values) {
    *values = (store){.lock = PTHREAD_RWLOCK_INITIALIZER};
}

static void release(backend *home, void *data, uint64_t capacity) {
    home->run->release(home, data);
    budget_return(home->memory, capacity);
}

void store_free(store *values) {
    if (values->home) {
        release(values->home, values->data, values->capacity);
        values->home->requests--;
    }
    pthread_rwlock_destroy(&values->lock);
}

static bool resize(store *values, uint64_t bytes, problem *fault) {
    backend *home = values->home;
    uint64_t capacity = roundup(bytes, (uint64_t)MATRIX_ALIGNMENT);
    if (!budget_grow(home->memory, values->capacity, capacity, fault))
        return false;
    void *data = values->data;
    if (!home->run->resize(home, &data, values->used, capacity, fault)) {
        budget_return(home->memory, capacity - values->capacity);
        return false;
    }
    values->data = data;
    values->capacity = capacity;
    return true;
}

bool store_move(store *values, backend *home, problem *fault) {
    backend *old = values->home;
    if (home == old)
        return true;
    store moved = {.home = home};
    if (values->used > 0) {
        backend *gpu = home->device ? home : old;
        if (!resize(&moved, values->used, fault))
            return false;
        if (!gpu->run->copy(gpu, moved.data, values->data, values->used, fault)) {
            release(home, moved.data, moved.capacity);
            return false;
        }
    }
    if (old) {
        release(old, values->data, values->capacity);
        old->requests--;
    }
    home->requests++;
    values->home = home;
    values->data = moved.data;
    values->capacity = moved.capacity;
    return true;
}

// Grows by half at least, so that all the copying stays in proportion to the final size. The likely size is
// only the client's word, so it is trusted in proportion to what has arrived, and not at all when memory is
// tight.
static bool grow(store *values, uint64_t bytes, uint64_t likely, problem *fault) {
    problem refusal;
    uint64_t trusted = budget_is_tight(values->home->memory) ? 0 : MIN(likely, MAX(8 * bytes, TRUSTED_AT_ONCE));
    uint64_t ample = MAX(MAX(bytes, trusted), values->capacity + values->capacity / 2);
    if (resize(values, ample, &refusal))
        return true;
    if (values->may_leave && values->home->device)
        return store_move(values, backends_cpu(), fault) && grow(values, bytes, likely, fault);
    return resize(values, bytes, fault);
}

bool store_hold(store *values, uint64_t bytes, uint64_t likely, problem *fault) {
    pthread_rwlock_rdlock(&values->lock);
    while (values->capacity < bytes) {
        pthread_rwlock_unlock(&values->lock);
        pthread_rwlock_wrlock(&values->lock);
        bool ok = values->capacity >= bytes || grow(values, bytes, likely, fault);
        pthread_rwlock_unlock(&values->lock);
        if (!ok)
            return false;
        pthread_rwlock_rdlock(&values->lock);
    }
    for (uint64_t used = values->used;
         used < bytes && !atomic_compare_exchange_weak(&values->used, &used, bytes);)
        continue;
    return true;
}

void store_let_go(store *values) {
    pthread_rwlock_unlock(&values->lock);
}

bool store_write(store *values, uint64_t at, const void *data, size_t bytes, uint64_t likely, problem *fault) {
    if (!store_hold(values, at + bytes, likely, fault))
        return false;
    bool ok = bytes == 0 || values->home->run->copy(values->home, values->data + at, data, bytes, fault);
    store_let_go(values);
    return ok;
}
