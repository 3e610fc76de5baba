// What CUDA allows of a launch, and the CUDA code that each scheme stands for.
#ifndef GRIDLENS_ENGINE_LAUNCH_H
#define GRIDLENS_ENGINE_LAUNCH_H

#include "base/buffer.h"
#include "base/problem.h"
#include "core/layout.h"

enum { LAUNCH_MOST_GRID_YZ = 65535, LAUNCH_MOST_BLOCK_Z = 64 };

extern const char *const launch_scheme_names[SCHEME_COUNT + 1];

// The threads along each axis.
axes launch_covered(const layout *launch);

// The smallest grid of such blocks that covers the extent.
axes launch_tiles(axes extent, axes block);

// Checks the grid and the block, and sets the extent and pitch to those of data that the launch fits exactly.
bool launch_check(layout *launch, problem *fault);

// Checks an extent and a pitch that were changed after launch_check.
bool launch_check_data(const layout *launch, problem *fault);

// Adds the lines that give a thread its `index`.
void launch_write_code(const layout *launch, buffer *code);

#define LAUNCH_BLOCK_LINE                                                                                      \
    "size_t block = blockIdx.x + gridDim.x * (blockIdx.y + (size_t)gridDim.y * blockIdx.z);\n"

typedef struct {
    const char *type;
    const char *blocks[3]; // the block's place on each axis, or NULL where that is 0
    bool always_guards;    // also an axis that the launch fits exactly
} index_style;

extern const index_style launch_wide_style;

// The same for the scheme global, in a given style.
void launch_write_global(const layout *launch, const index_style *style, buffer *code);

#endif
