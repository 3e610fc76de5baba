// Counts the requests that each site makes of memory, and what they cost, as they are or rearranged.
#ifndef GRIDLENS_ENGINE_CODE_TRAFFIC_H
#define GRIDLENS_ENGINE_CODE_TRAFFIC_H

#include "engine/code/pass.h"

// How a site's offsets become addresses.
typedef struct {
    bool is_counted, is_shared;
    unsigned width, scale; // logarithms of bytes; a formula's index is scaled to its elements
    // At most one of these is set.
    uint64_t row_bytes, padding; // each row is made longer
    uint64_t struct_bytes;       // the member gets an array of its own
    bool swaps_axes;             // warps run along the block's y
} site_arrangement;

typedef struct {
    double requests, actual, ideal;
    // Bytes from a thread to its neighbour in x and in y, in the first block that shows them; else 0.
    int64_t strides[2];
    uint64_t seen_in[2]; // that block plus one
    visit_fault hazard;  // of a site that is one
    bool is_uncertain;
} site_traffic;

// Adds the counts, and leaves the strides.
void traffic_add(site_traffic *all, const site_traffic *part);

typedef struct {
    inquiry *run;
    uint64_t sampled_blocks; // 0 if every block is counted
} traffic_plan;

// Decides by the work in one block whether the launch must be sampled.
traffic_plan traffic_prepare(inquiry *run, const site_arrangement *sites);

// One for each site, in the subject's memory. Hazards are noted if they are counted.
const site_traffic *traffic_count(const traffic_plan *plan, const site_arrangement *sites);

#endif
