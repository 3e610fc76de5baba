// Launches the client's grid, and has a page of its threads record their special registers.
#include "kernels/run.cuh"

namespace {

#define PROBE_READ(name, instruction, source)                                                                  \
    [] {                                                                                                       \
        int64_t value;                                                                                         \
        asm volatile(instruction " %0, %%" source ";" : "=l"(value));                                          \
        return value;                                                                                          \
    }(),

__global__ void __launch_bounds__(LAUNCH_MOST_LANES) probe(uint64_t first, uint64_t count, int64_t *cells) {
    axes block = run_axes(blockDim);
    uint64_t number = axes_flatten(run_axes(blockIdx), run_axes(gridDim)) * axes_volume(block) +
                      axes_flatten(run_axes(threadIdx), block);
    uint64_t row = number - first;
    if (row >= count)
        return;
    // All are read before any is stored, so that the clock does not count the stores.
    const int64_t values[] = {PROBE_COLUMNS(PROBE_READ)};
#pragma unroll
    for (size_t column = 0; column < sizeof values / sizeof *values; column++)
        cells[column * count + row] = values[column];
}

} // namespace

cudaError_t kernels_probe(pool_context *context, const probe_job *job, double *compute_ms) {
    cudaError_t error = run_between_events(context, [&] {
        probe<<<run_size(job->grid), run_size(job->block), 0, context->stream>>>(job->first, job->count,
                                                                                 job->cells);
        return cudaGetLastError();
    });
    return error ? error : run_wait_for_time(context, compute_ms);
}
