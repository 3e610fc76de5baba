// Reused buffers, in which pieces of bodies and replies travel. Any thread may take or return one.
#ifndef GRIDLENS_BASE_SLAB_H
#define GRIDLENS_BASE_SLAB_H

#include "base/problem.h"

#include <stddef.h>

// The padding is for readers and writers that work in whole words.
enum { SLAB_BYTES = 1 << 20, SLAB_PADDING = 64, SLAB_STRIDE = SLAB_BYTES + 4096 };

// A zeroed one holds nothing.
typedef struct {
    char *data;
    size_t capacity; // not counting the padding
} slab;

// Lends memory for `count` slabs, SLAB_STRIDE apart, to be used before any from the heap. Call it at start-up.
// Lent memory is pinned, so the GPU reaches those slabs without another copy.
void slab_lend(void *memory, size_t count);

bool slab_take(slab *taken, problem *fault);

// Doubles the capacity and keeps the first `kept` bytes.
bool slab_grow(slab *held, size_t kept, problem *fault);

void slab_return(slab *held);

// Frees the spare slabs and forgets the lent ones, once all have been returned.
void slab_clear(void);

#endif
