// Passes that find who touches each grain in a window of a global buffer.
#ifndef GRIDLENS_ENGINE_CODE_CLAIMS_H
#define GRIDLENS_ENGINE_CODE_CLAIMS_H

#include "core/claim.h"
#include "engine/code/ledger.h"
#include "engine/code/marks.h"
#include "engine/code/pass.h"

// Starts zeroed but for the first group. What it gives lasts for the stage.
typedef struct {
    pass base;
    uint32_t memory;
    window part;
    axes group; // the blocks that a barrier can order

    claim_map map; // without owners if nothing is contested
    claim_summary found;

    // For each level and kind of access, and each contested grain: the one group that makes it, plus one.
    _Atomic uint32_t *groups[LEVELS][ACCESS_KINDS];
    uint64_t first_grain;
} claims;

// The bytes that the two passes may take for a grain.
enum { CLAIMS_BYTES = sizeof(uint32_t) * (1 + LEVELS * ACCESS_KINDS) };

// Finds the grains that several threads touch in ways that could conflict.
void claims_find_contested(claims *job, inquiry *run);

// Then finds the groups that touch those.
void claims_find_groups(claims *job, inquiry *run);

// Grains count from the start of the window.
static inline bool claims_is_contested(const claims *job, uint64_t grain) {
    return visit_is_contested(job->map.owners[grain]);
}

// The kinds of access that other groups make to a contested grain, a bit each.
unsigned claims_of_others(const claims *job, uint64_t grain, unsigned level, uint64_t group);

// The groups along each axis of the grid.
axes claims_count_groups(const inquiry *run, axes group);

// The accesses to a buffer, for the stage.
bool *claims_choose_sites(inquiry *run, uint32_t memory);

#endif
