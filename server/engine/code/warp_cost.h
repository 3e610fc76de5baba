// What one warp's request costs: 32-byte sectors in global memory, and wavefronts in shared memory.
#ifndef GRIDLENS_ENGINE_CODE_WARP_COST_H
#define GRIDLENS_ENGINE_CODE_WARP_COST_H

#include "core/layout.h"

typedef struct {
    uint64_t offsets[WARP_LANES];
    uint32_t active; // a bit a lane; not 0
    unsigned width;  // a logarithm of bytes
} warp_request;

typedef struct {
    uint32_t actual, ideal; // the second is for the same bytes in the best order
} warp_cost;

warp_cost warp_cost_global(const warp_request *request);
warp_cost warp_cost_shared(const warp_request *request);

#endif
