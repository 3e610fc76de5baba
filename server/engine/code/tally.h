// The pass that counts accesses and faults, and marks what is written.
#ifndef GRIDLENS_ENGINE_CODE_TALLY_H
#define GRIDLENS_ENGINE_CODE_TALLY_H

#include "base/keymap.h"
#include "engine/code/marks.h"
#include "engine/code/pass.h"

// Blocks that do the same in shared and local memory, so that one can stand for all.
typedef struct {
    uint64_t first, count;
} block_class;

typedef LIST(block_class) block_classes;

typedef struct {
    uint64_t accesses;
    int64_t lowest, highest; // bytes, if there are accesses
    marks_summary written;
    visit_fault gaps; // within the window; its offset is an element
} buffer_tally;

// Starts zeroed but for the first group. What it gives lasts for the stage.
typedef struct {
    pass base;
    const bool *counted;       // sites
    const bool *signed_sites;  // if set, blocks are sorted into classes by these, and by the threads that halt
    const block_classes *only; // if set, the blocks to look at
    const window *windows;     // if set, where to mark: private buffers in a tally of classes, else the rest
    bool only_sure;            // skips the accesses that may not happen

    marks *written; // of each buffer, on the CPU
    buffer_tally *buffers;
    visit_fault *faults; // FAULT_KINDS of each site
    block_classes classes;
    keymap class_of;
    uint64_t stalled; // the first block in which a thread ran out of steps, or UINT64_MAX
} tally;

// It ends with the first block that stalls, and then its counts may take in some later ones too.
void tally_run(tally *job, inquiry *run);

void tally_merge(buffer_tally *all, const buffer_tally *part);

// What the two backends' tallies share.

// Whether a buffer is to be marked. It sets all of the map but its bits.
bool tally_marks(const tally *job, uint32_t id, marks *map);

bool tally_signs(const tally *job, const program_site *site);
void tally_add_class(tally *job, uint64_t sum, block_class more);

// tally_gpu.c: false if the tally is left to the CPU.
bool tally_sweep(tally *job);

#endif
