// Finds the collisions and races on one buffer, by the cheapest means that is exact.
#ifndef GRIDLENS_ENGINE_CODE_CONFLICTS_H
#define GRIDLENS_ENGINE_CODE_CONFLICTS_H

#include "engine/code/census.h"
#include "engine/code/ledger.h"
#include "engine/code/witness.h"

// What is possible includes what is certain. A collision counts each element's threads less one, and a race
// its elements.
typedef struct {
    uint64_t counts[LEVELS][CONFLICT_KINDS];
    witness witnesses[LEVELS][CONFLICT_KINDS];
} conflicts;

// No thread may have stalled. Unless they are wanted, witnesses may be left out.
conflicts conflicts_find(inquiry *run, const census *counts, uint32_t id, bool wants_witnesses);

#endif
