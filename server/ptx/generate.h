// Writes a slice as a CUDA kernel, on the headers in cuda/sweep/. The text is made of numbers and fixed words:
// it has none of the user's own, and makes none of their accesses.
#ifndef GRIDLENS_PTX_GENERATE_H
#define GRIDLENS_PTX_GENERATE_H

#include "ptx/slice.h"

enum { WALK_AXES = 6 }; // threadIdx's, then blockIdx's

typedef struct {
    const slice *steps;
    const char *observer; // the name of its header
    const uint8_t *roles; // the SEE_ flags of each site
    bool is_walk;         // else it plays warps in lockstep
    uint8_t order[WALK_AXES];
} kernel_design;

const char *generate_kernel(arena *memory, const kernel_design *design);

#endif
