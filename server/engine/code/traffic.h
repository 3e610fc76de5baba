// Counts the requests that each site makes of memory, and what they cost, as they are or rearranged.
#ifndef GRIDLENS_ENGINE_CODE_TRAFFIC_H
#define GRIDLENS_ENGINE_CODE_TRAFFIC_H

#include "core/traffic.h"
#include "engine/code/pass.h"

// How the threads of one block spread over memory at a site.
typedef struct {
    int64_t strides[2]; // bytes from a thread to its neighbour in x and in y; else 0
    bool is_uneven;     // many neighbours in x are not so far apart
    bool has_repeats;   // lanes of a warp share an address
} site_pattern;

typedef struct {
    double requests, actual, ideal;
    uint64_t telling_block; // the first that has one of its fullest requests
    site_pattern pattern;   // there
    visit_fault hazard;     // of a site that is one
    uint64_t doubts;        // as in traffic_sums
} site_traffic;

// Adds the counts, and leaves the pattern.
void traffic_add(site_traffic *all, const site_traffic *part);

typedef struct {
    inquiry *run;
    const bool *sites;       // all that are ever counted, so that a GPU needs one kernel
    uint64_t sampled_blocks; // 0 if every block is counted
} traffic_plan;

// Decides by the work in one block whether the launch must be sampled.
traffic_plan traffic_prepare(inquiry *run, const site_arrangement *sites);

// One for each site, in the subject's memory. Hazards are noted if they are counted.
site_traffic *traffic_count(const traffic_plan *plan, const site_arrangement *sites);

// patterns.c: adds the patterns to such counts.
void traffic_find_patterns(inquiry *run, const site_arrangement *sites, site_traffic *counts);

#endif
