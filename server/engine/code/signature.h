// Signs what a block does in shared and local memory, so that blocks that do the same can be told.
#ifndef GRIDLENS_ENGINE_CODE_SIGNATURE_H
#define GRIDLENS_ENGINE_CODE_SIGNATURE_H

#include "ptx/interpreter.h"

// Starts zeroed.
typedef struct {
    uint64_t sum;
    uint64_t meetings; // of warps so far
} signature;

// Adds a visit to the signature of each block that it spans. A leap adds just what its rounds would.
void signature_add(signature *blocks, const site_visit *seen, const interpreter *machine);

#endif
