// Interprets a few blocks before a sweep, to learn how long each backend would take and in which order a GPU
// should go. Neither changes a result.
#ifndef GRIDLENS_ENGINE_CODE_SWEEP_SURVEY_H
#define GRIDLENS_ENGINE_CODE_SWEEP_SURVEY_H

#include "engine/code/sweep.h"
#include "ptx/generate.h"

// About what a sweep costs beyond its kernel's work, and what its compile takes.
#define SWEEP_MS 0.3
#define SWEEP_COMPILE_MS 300.0
#define SWEEP_COMPILE_MS_PER_STEP 0.5

typedef struct {
    double cpu_ms;
    double block_steps, most_steps; // of all blocks, and of the longest, with every round of every loop
} sweep_cost;

// sweep_estimate.c. Past the time that a sweep's compile takes, all of it may be too low by one factor.
sweep_cost sweep_estimate(const sweep *wanted, const slice *steps);
double sweep_estimate_gpu_ms(const sweep *wanted, const sweep_cost *cost, bool is_walk, int multiprocessors);

// The factor in a scout's effort if its pass does not join small blocks.
double sweep_effort_of_single_blocks(const inquiry *run);

// Makes the design a walk if it can be one, along the axes on which a write moves least.
void sweep_choose_walk(const sweep *wanted, kernel_design *design);

#endif
