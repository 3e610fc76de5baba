// Picks a kernel out of a module, and holds a launch to the bounds that it declares.
#ifndef GRIDLENS_ENGINE_CODE_KERNELS_H
#define GRIDLENS_ENGINE_CODE_KERNELS_H

#include "ptx/program.h"

// By its symbol, or by its name in C++. With no name, the only one. NULL, with the arena's fault, if there is
// none.
const ptx_function *kernels_find(arena *memory, const ptx_module *module, const char *name);

bool kernels_check_launch(const ptx_function *kernel, const layout *launch, problem *fault);

bool kernels_check_shared(const program *code, uint64_t dynamic_bytes, problem *fault);

#endif
