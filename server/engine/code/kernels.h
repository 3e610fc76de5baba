// Picks a kernel out of a module, and holds a launch to the bounds that it declares.
#ifndef GRIDLENS_ENGINE_CODE_KERNELS_H
#define GRIDLENS_ENGINE_CODE_KERNELS_H

#include "ptx/program.h"

// By its symbol, or by the plain name within a mangled one. With no name, the only one. NULL on a fault.
const ptx_function *kernels_find(const ptx_module *module, const char *name, problem *fault);

bool kernels_check_launch(const ptx_function *kernel, const layout *launch, problem *fault);

bool kernels_check_shared(const program *code, uint64_t dynamic_bytes, problem *fault);

#endif
