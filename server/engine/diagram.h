// Draws a launch as text: each z layer's indices in place, with borders around the blocks.
#ifndef GRIDLENS_ENGINE_DIAGRAM_H
#define GRIDLENS_ENGINE_DIAGRAM_H

#include "base/buffer.h"
#include "engine/work.h"

// Draws the blocks that hold `count` threads from number `first`. `column` is their binary column.
bool diagram_draw(work *job, const layout *launch, const text_job *column, uint64_t first, uint64_t count,
                  buffer *out, problem *fault);

#endif
