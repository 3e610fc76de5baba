#include "base/slab.h"

#include "base/budget.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_SPARE_FROM_HEAP = 32 };

// Last in, first out, so that the slab in use is the one still in the cache. The link is in the slab itself.
typedef struct {
    char *top;
    size_t count;
} stack;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static stack lent, spare;
static uintptr_t lent_start, lent_bytes;

static void push(stack *slabs, char *data) {
    memcpy(data, &slabs->top, sizeof slabs->top);
    slabs->top = data;
    slabs->count++;
}

static char *pop(stack *slabs) {
    char *data = slabs->top;
    if (data) {
        memcpy(&slabs->top, data, sizeof slabs->top);
        slabs->count--;
    }
    return data;
}

static bool is_lent(const char *data) {
    return (uintptr_t)data - lent_start < lent_bytes;
}

void slab_lend(void *memory, size_t count) {
    lent_start = (uintptr_t)memory;
    lent_bytes = count * SLAB_STRIDE;
    for (size_t i = 0; i < count; i++)
        push(&lent, (char *)memory + i * SLAB_STRIDE);
}

bool slab_take(slab *taken, problem *fault) {
    if (!budget_grow(&host_budget, 0, SLAB_BYTES, fault))
        return false;
    pthread_mutex_lock(&lock);
    char *data = lent.top ? pop(&lent) : pop(&spare);
    pthread_mutex_unlock(&lock);
    data = data ? data : malloc(SLAB_BYTES + SLAB_PADDING);
    if (!data) {
        budget_return(&host_budget, SLAB_BYTES);
        return problem_no_memory(fault);
    }
    *taken = (slab){data, SLAB_BYTES};
    return true;
}

static void recycle(char *data, size_t capacity) {
    pthread_mutex_lock(&lock);
    bool kept = is_lent(data) || (capacity == SLAB_BYTES && spare.count < MOST_SPARE_FROM_HEAP);
    if (kept)
        push(is_lent(data) ? &lent : &spare, data);
    pthread_mutex_unlock(&lock);
    if (!kept)
        free(data);
}

bool slab_grow(slab *held, size_t kept, problem *fault) {
    size_t capacity = 2 * held->capacity;
    if (!budget_grow(&host_budget, held->capacity, capacity, fault))
        return false;
    bool moves = is_lent(held->data);
    char *data = realloc(moves ? NULL : held->data, capacity + SLAB_PADDING);
    if (!data) {
        budget_return(&host_budget, capacity - held->capacity);
        return problem_no_memory(fault);
    }
    if (moves) {
        memcpy(data, held->data, kept);
        recycle(held->data, held->capacity);
    }
    *held = (slab){data, capacity};
    return true;
}

void slab_return(slab *held) {
    if (!held->data)
        return;
    recycle(held->data, held->capacity);
    budget_return(&host_budget, held->capacity);
    *held = (slab){0};
}

void slab_clear(void) {
    while (spare.top)
        free(pop(&spare));
    lent = (stack){0};
    lent_bytes = 0;
}
