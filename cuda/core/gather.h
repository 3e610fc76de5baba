// What one thread of a gather does before and after its block's barrier.
#ifndef GRIDLENS_CORE_GATHER_H
#define GRIDLENS_CORE_GATHER_H

#include "core/layout.h"

// Values are doubles, moved as bits. `slots` and `from_shared` have an element for each global index.
typedef struct {
    layout launch; // of SCHEME_GLOBAL, with no padding in its rows and a thread for all of its extent
    const uint64_t *values;
    uint64_t value_count;
    uint64_t *slots; // each holds the index that its thread wants, and afterwards the value
    bool *from_shared;
} gather_job;

// A run of blocks in launch order, and what came of it.
typedef struct {
    uint64_t first, count;
    uint64_t shared_reads;
    double compute_ms;
} gather_piece;

// The steps below take for granted that no index is. A negative one is a huge one here.
CORE bool gather_is_outside(const gather_job *job, uint64_t at) {
    return job->slots[at] >= job->value_count;
}

// `tile` has an element for each thread of the block. Those that stay unset belong to no index in the values.
CORE void gather_stage(const gather_job *job, const launch_thread *thread, uint64_t *tile) {
    int64_t own = layout_index(&job->launch, thread);
    if (own == LAYOUT_IDLE)
        return;
    if ((uint64_t)own < job->value_count)
        tile[thread->slot] = job->values[own];
#ifndef __CUDA_ARCH__ // a CPU has no other warp to run while it waits for a read
    __builtin_prefetch(job->values + job->slots[own]);
#endif
}

// Returns whether the thread read from the tile.
CORE bool gather_read(const gather_job *job, const launch_thread *thread, const uint64_t *tile) {
    int64_t own = layout_index(&job->launch, thread);
    if (own == LAYOUT_IDLE)
        return false;
    uint64_t wanted = job->slots[own];
    axes at = axes_unflatten(wanted, job->launch.extent), size = job->launch.block;
    // A place before the block's corner wraps around, and so is outside it too.
    axes in_block = {at.x - thread->block.x * size.x, at.y - thread->block.y * size.y,
                     at.z - thread->block.z * size.z};
    bool is_staged = axes_inside(in_block, size) && at.z < job->launch.extent.z;
    job->slots[own] = is_staged ? tile[axes_flatten(in_block, size)] : job->values[wanted];
    job->from_shared[own] = is_staged;
    return is_staged;
}

#endif
