// Compiles generated kernels and keeps them, by their text and their GPU's architecture.
#ifndef GRIDLENS_ENGINE_CODE_SWEEP_CACHE_H
#define GRIDLENS_ENGINE_CODE_SWEEP_CACHE_H

#include "base/cache.h"
#include "engine/backend.h"
#include "kernels/generated.h"

typedef struct {
    cache_entry entry;
    generated_kernel kernel;    // zeroed in an entry that only notes the want of one
    _Atomic uint64_t wanted_us; // of the cores' time that it would have saved
    atomic_bool is_ordered;
} cached_kernel;

// Gives an entry for the caller to release, with or without its kernel. NULL without memory.
cached_kernel *sweep_cache_find(backend *gpu, const char *text);

// Gives a new entry that has the kernel, or NULL.
cached_kernel *sweep_cache_compile(backend *gpu, const cached_kernel *wanted, problem *fault);

// Notes work that the cores do for want of the kernel. Once that adds up to the time of its compile, it is
// compiled in the background.
void sweep_cache_note_want(backend *gpu, cached_kernel *wanted, double core_ms, double compile_ms);

// Waits for the compile in the background. Call it once no request is left.
void sweep_cache_stop(void);

#endif
