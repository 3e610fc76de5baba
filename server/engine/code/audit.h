// The pass that keeps a ledger for each group of threads, and counts the conflicts that it reports.
#ifndef GRIDLENS_ENGINE_CODE_AUDIT_H
#define GRIDLENS_ENGINE_CODE_AUDIT_H

#include "engine/code/claims.h"
#include "engine/code/conflicts.h"

enum { AUDIT_MEMBER_BITS = 22 }; // the logarithm of the most threads in a group

// Starts zeroed but for the first group.
typedef struct {
    pass base;
    uint32_t memory;
    window part;
    axes group;
    unsigned closing_sync;
    const claims *claimed;        // for global memory
    const block_classes *classes; // for shared memory
    conflicts *found;             // which it adds to

    _Atomic uint8_t *flagged; // of each element of global memory, all conflicts that have been counted
} audit;

void audit_run(audit *job, inquiry *run);

#endif
