// Kernels that were generated from users' code, and the one that reads their marks. Each function that takes a
// borrowed context waits for its work.
#ifndef GRIDLENS_KERNELS_GENERATED_H
#define GRIDLENS_KERNELS_GENERATED_H

#include "core/sweep.h"

#ifdef __cplusplus
extern "C" {
#endif

#include "pool/pool.h"

#define GENERATED_SYMBOL "sweep"

// Starts zeroed. It runs on any device of the architecture that it was assembled for.
typedef struct {
    cudaLibrary_t library;
    cudaKernel_t entry;
    int blocks_at_once; // on one multiprocessor
    size_t local_bytes; // of a thread
} generated_kernel;

// On the current device.
cudaError_t generated_load(generated_kernel *kernel, const void *cubin);
void generated_unload(generated_kernel *kernel);

typedef struct {
    unsigned blocks;
    bool (*is_wanted)(void *context); // asked while the kernel runs; if not, it ends early
    void *context;
    uint64_t cut; // as the kernel leaves it
} generated_launch;

// Clears the job's sums first.
cudaError_t generated_run(pool_context *context, const generated_kernel *kernel, sweep_job job,
                          generated_launch *launch);

// As marks_find_gaps, over the whole window.
cudaError_t generated_find_gaps(pool_context *context, const marks *map, uint64_t each, visit_fault *gaps);

#ifdef __cplusplus
}
#endif

#endif
