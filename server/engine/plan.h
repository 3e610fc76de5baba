// A launch that gives each element of some data one thread, and the code that finds that element.
#ifndef GRIDLENS_ENGINE_PLAN_H
#define GRIDLENS_ENGINE_PLAN_H

#include "engine/architecture.h"
#include "engine/launch.h"

typedef struct {
    layout tiling; // with a block for each tile of the data, however many those are
    layout launch; // the same, unless that grid is past CUDA's limits
    bool is_folded;
    bool is_wide; // the index needs 64 bits
    occupancy fit;
} launch_plan;

// `block` is NULL to have one chosen.
bool plan_make(axes extent, const axes *block, const architecture *chip, const kernel_needs *needs,
               launch_plan *plan, problem *fault);

// Adds the lines that give a thread its `index`, or return if it has none.
void plan_write_code(const launch_plan *plan, buffer *code);

#endif
