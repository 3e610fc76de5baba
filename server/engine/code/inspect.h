// What the compiler makes of a source's kernels on one architecture.
#ifndef GRIDLENS_ENGINE_CODE_INSPECT_H
#define GRIDLENS_ENGINE_CODE_INSPECT_H

#include "engine/architecture.h"
#include "ptx/compiler.h"
#include "ptx/module.h"
#include "ptx/source/report.h"

// A special register of PTX, and where the machine code finds its value.
typedef struct {
    const char *name;
    const char *variable; // its name in CUDA C++, or NULL
    const char *home;     // special_register, constant_bank or computed; NULL if that is not known
    const char *address;  // in the constant bank, or NULL
} special_use;

typedef struct {
    const char *name, *symbol;
    kernel_report usage;
    uint64_t parameter_bytes;
    uint64_t most_threads; // by its launch bounds, or 0
    LIST(special_use) specials;
} inspected_kernel;

// Starts zeroed.
typedef struct {
    arena memory;
    assembled_code compiled;
    ptx_module module;
    LIST(inspected_kernel) kernels;
    LIST(const char *) templates; // of kernels, which nothing instantiates
} inspection;

// Runs within arena_try on the inspection's memory. `kernel` is NULL for all, and `target` is the name of
// `chip`.
void inspect_source(inspection *result, const char *source, const char *kernel, const architecture *chip,
                    const char *target);

void inspection_free(inspection *result);

#endif
