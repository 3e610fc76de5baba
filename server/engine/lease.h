// Device memory that is taken in parts and freed all at once. It counts against its GPU's budget.
#ifndef GRIDLENS_ENGINE_LEASE_H
#define GRIDLENS_ENGINE_LEASE_H

#include "base/arena.h"
#include "engine/backend.h"

// Starts zeroed but for the first two. It refuses through the arena, which must outlast it.
typedef struct {
    backend *gpu;
    arena *memory;
    LIST(void *) blocks;
    char *next, *end;
    uint64_t bytes;
} lease;

// Zeroed, unless there are contents to copy from the host.
void *lease_take(lease *held, const void *contents, size_t bytes);

// Either way.
void lease_copy(lease *held, void *to, const void *from, size_t bytes);

// Gives back a context that was borrowed from the lease's GPU, and refuses if its work failed.
void lease_give_back(lease *held, struct pool_context *context, int outcome);

void lease_end(lease *held);

#endif
