// Finds a barrier that some threads of a block skip although they are not done. CUDA leaves that undefined, so
// nothing can be said of what the barrier orders. Threads that return before it are fine.
#ifndef GRIDLENS_ENGINE_CODE_DIVERGENCE_H
#define GRIDLENS_ENGINE_CODE_DIVERGENCE_H

#include "engine/code/pass.h"

// The first thread that skips one, in the first block that has any.
typedef struct {
    const program_site *barrier; // NULL if there is none
    uint64_t thread;
} divergence;

divergence divergence_find(inquiry *run);

#endif
