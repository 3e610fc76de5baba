// Decides whether a sweep is worth a kernel, and finds it in the cache or compiles it.
#ifndef GRIDLENS_ENGINE_CODE_SWEEP_KERNEL_H
#define GRIDLENS_ENGINE_CODE_SWEEP_KERNEL_H

#include "engine/code/sweep.h"
#include "engine/code/sweep_cache.h"
#include "ptx/generate.h"

// Starts zeroed.
typedef struct {
    kernel_design design;
    const generated_kernel *loaded;
    cached_kernel *cached;
} sweep_kernel;

// False if the CPU should do the pass. Otherwise the subject has a GPU, on which the kernel can run. It refuses
// through the stage.
bool sweep_kernel_find(sweep_kernel *kernel, const sweep *wanted);

void sweep_kernel_release(sweep_kernel *kernel);

#endif
