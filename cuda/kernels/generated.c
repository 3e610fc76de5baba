#include "kernels/generated.h"

#include <time.h>

// Most launches end within the polls, which take about a microsecond each. Longer ones are slept through.
enum { BUSY_POLLS = 4096, SLEEP_NS = 100000 };

cudaError_t generated_load(generated_kernel *kernel, const void *cubin) {
    struct cudaFuncAttributes facts = {0};
    cudaError_t error = cudaLibraryLoadData(&kernel->library, cubin, NULL, NULL, 0, NULL, NULL, 0);
    error = error ? error : cudaLibraryGetKernel(&kernel->entry, kernel->library, GENERATED_SYMBOL);
    error = error ? error : cudaFuncGetAttributes(&facts, kernel->entry);
    kernel->local_bytes = facts.localSizeBytes;
    return error ? error
                 : cudaOccupancyMaxActiveBlocksPerMultiprocessor(&kernel->blocks_at_once, kernel->entry,
                                                                 SWEEP_THREADS, 0);
}

void generated_unload(generated_kernel *kernel) {
    if (kernel->library && cudaLibraryUnload(kernel->library) != cudaSuccess)
        cudaGetLastError();
}

static cudaError_t wait_while_wanted(pool_context *context, const generated_launch *launch) {
    cudaError_t error = cudaErrorNotReady;
    for (uint64_t polls = 0; (error = cudaStreamQuery(context->stream)) == cudaErrorNotReady; polls++) {
        cudaGetLastError();
        if (polls < BUSY_POLLS)
            continue;
        *(volatile uint32_t *)&context->report->faulty = !launch->is_wanted(launch->context);
        nanosleep(&(struct timespec){0, SLEEP_NS}, NULL);
    }
    return error;
}

cudaError_t generated_run(pool_context *context, const generated_kernel *kernel, sweep_job job,
                          generated_launch *launch) {
    cudaStream_t stream = context->stream;
    context->report->faulty = 0;
    job.stop = &context->report->faulty;
    cudaError_t error =
        job.sums ? cudaMemsetAsync(job.sums, 0, (job.end - job.first) * sizeof *job.sums, stream) : cudaSuccess;
    error = error ? error
                  : cudaLaunchKernel(kernel->entry, (dim3){launch->blocks, 1, 1}, (dim3){SWEEP_THREADS, 1, 1},
                                     (void *[]){&job}, 0, stream);
    error =
        error ? error
              : cudaMemcpyAsync(&context->report->number, job.cut, sizeof *job.cut, cudaMemcpyDefault, stream);
    error = error ? error : wait_while_wanted(context, launch);
    launch->cut = context->report->number;
    return error;
}
