// Converts a body's segments on the workers while the rest of the body arrives.
#ifndef GRIDLENS_ENGINE_LOADER_H
#define GRIDLENS_ENGINE_LOADER_H

#include "engine/convert.h"
#include "engine/work.h"

typedef struct load load;

// Starts zeroed but for `job`.
typedef struct {
    work *job;
    pipeline line;
    size_t window;
    load *endings; // each array's last segment waits here, so that a small body's backend can follow its data
    uint64_t ending_bytes;
    nudges *nudges;
    bool stores_norms; // set before the first segment, to have convert_to_norms take the segments of `rows`
    norm_job rows;
} loader;

// Takes over the segment's slab. The job must be placed, unless the segment ends its array.
bool loader_add(loader *loading, const segment *piece, problem *fault);

// Takes back the segments that are done, and fails at the first faulty one.
bool loader_collect(loader *loading, problem *fault);

// Whether the body should pause until the pipeline has a task to give.
static inline bool loader_is_full(const loader *loading) {
    return loading->line.length > loading->window;
}

// Waits for the segments under way.
bool loader_drain(loader *loading, problem *fault);

// Converts the arrays' last segments on this thread. The job must be placed.
bool loader_finish(loader *loading, problem *fault);

void loader_free(loader *loading);

#endif
