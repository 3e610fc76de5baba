// Counts what every thread of a launch does: its accesses, its faults, and the elements that none writes.
#ifndef GRIDLENS_ENGINE_CODE_CENSUS_H
#define GRIDLENS_ENGINE_CODE_CENSUS_H

#include "engine/code/tally.h"

// It lives in the subject's memory.
typedef struct {
    buffer_tally *buffers;
    visit_fault *gaps;   // of each buffer; their offsets are elements
    visit_fault *faults; // FAULT_KINDS of each site
    block_classes classes;
    bool has_stalled; // then the inquiry has been cut off after the first block that did
} census;

census census_take(inquiry *run);

// The elements of a buffer that no thread surely writes.
visit_fault census_find_unsure(inquiry *run, const census *counts, uint32_t memory);

// The faults of just these sites, in the subject's memory.
const visit_fault *census_of_sites(inquiry *run, const bool *sites);

#endif
