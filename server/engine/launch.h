// What CUDA allows of a launch, and the CUDA code that each scheme stands for.
#ifndef GRIDLENS_ENGINE_LAUNCH_H
#define GRIDLENS_ENGINE_LAUNCH_H

#include "base/buffer.h"
#include "base/problem.h"
#include "core/layout.h"

extern const char *const launch_scheme_names[SCHEME_COUNT + 1];

// Checks the grid and the block, and sets the extent and pitch to those of data that the launch fits exactly.
bool launch_check(layout *launch, problem *fault);

// Checks an extent and a pitch that were changed after launch_check.
bool launch_check_data(const layout *launch, problem *fault);

// Adds the lines that give a thread its `index`.
void launch_write_code(const layout *launch, buffer *code);

#endif
