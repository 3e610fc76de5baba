// Gives a source's kernels names that tell them apart, and that `kernel` takes.
#ifndef GRIDLENS_PTX_SOURCE_NAMES_H
#define GRIDLENS_PTX_SOURCE_NAMES_H

#include "ptx/source/unit.h"

// The PTX knows what macros and conditions leave, and the outline knows the templates that nothing
// instantiates. With `ptx` NULL all names are the outline's. The caller frees the result's memory even after a
// failure.
bool compiler_names_read(const code_unit *unit, const char *ptx, compiler_kernels *result, problem *fault);

#endif
