#include "engine/lease.h"

#include "base/macros.h"
#include "pool/pool.h"

enum { ALIGNMENT = 256, SMALLEST_BLOCK = 2 << 20 };

static void require(const lease *held, bool ok) {
    if (!ok)
        arena_refuse(held->memory);
}

void lease_give_back(lease *held, pool_context *context, int outcome) {
    require(held, gpu_give_back(held->gpu, context, outcome, held->memory->fault));
}

static char *add_block(lease *held, size_t bytes) {
    backend *gpu = held->gpu;
    uint32_t place = LIST_ADD(held->memory, held->blocks, NULL);
    void **block = &held->blocks.items[place];
    require(held, budget_grow(gpu->memory, held->bytes, held->bytes + bytes, held->memory->fault));
    held->bytes += bytes;
    require(held, gpu->run->resize(gpu, block, 0, bytes, held->memory->fault));
    pool_context *context = pool_acquire(gpu->device);
    cudaError_t error = cudaMemsetAsync(*block, 0, bytes, context->stream);
    lease_give_back(held, context, (int)(error ? error : cudaStreamSynchronize(context->stream)));
    return *block;
}

void *lease_take(lease *held, const void *contents, size_t bytes) {
    size_t room = roundup(MAX(bytes, 1), (size_t)ALIGNMENT);
    if (room <= SMALLEST_BLOCK && room > (size_t)(held->end - held->next)) {
        held->next = add_block(held, SMALLEST_BLOCK);
        held->end = held->next + SMALLEST_BLOCK;
    }
    char *part = room > SMALLEST_BLOCK ? add_block(held, room) : (held->next += room) - room;
    if (contents)
        lease_copy(held, part, contents, bytes);
    return part;
}

void lease_copy(lease *held, void *to, const void *from, size_t bytes) {
    require(held, bytes == 0 || held->gpu->run->copy(held->gpu, to, from, bytes, held->memory->fault));
}

void lease_end(lease *held) {
    LIST_EACH(block, held->blocks)
    held->gpu->run->release(held->gpu, *block);
    if (held->bytes)
        budget_return(held->gpu->memory, held->bytes);
}
