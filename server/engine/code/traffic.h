// Counts the requests that each site makes of memory, and what they cost, as they are or rearranged.
#ifndef GRIDLENS_ENGINE_CODE_TRAFFIC_H
#define GRIDLENS_ENGINE_CODE_TRAFFIC_H

#include "core/traffic.h"
#include "engine/code/pass.h"

typedef struct {
    double requests, actual, ideal;
    uint64_t telling_block; // the first that has one of its fullest requests
    int64_t strides[2];     // bytes from a thread to its neighbour in x and in y, there; else 0
    visit_fault hazard;     // of a site that is one
    uint64_t doubts;        // as in traffic_sums
} site_traffic;

// Adds the counts, and leaves the strides.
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

// strides.c: adds the strides to such counts.
void traffic_find_strides(inquiry *run, const site_arrangement *sites, site_traffic *counts);

#endif
