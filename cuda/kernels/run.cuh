// Ways to run a kernel on a borrowed context: for its time, for one number, or as a search.
#ifndef GRIDLENS_KERNELS_RUN_CUH
#define GRIDLENS_KERNELS_RUN_CUH

#include "kernels/kernels.h"
#include "kernels/tiles.cuh"

inline dim3 run_size(axes size) {
    return dim3(unsigned(size.x), unsigned(size.y), unsigned(size.z));
}

template <class Three>
__device__ axes run_axes(Three built_in) {
    return {built_in.x, built_in.y, built_in.z};
}

// Puts what `queue` queues between the context's two events.
template <class Queue>
cudaError_t run_between_events(pool_context *context, Queue queue) {
    cudaError_t error = cudaEventRecord(context->started, context->stream);
    error = error ? error : queue();
    return error ? error : cudaEventRecord(context->computed, context->stream);
}

// Waits for the stream, and gives the time between the context's events.
inline cudaError_t run_wait_for_time(pool_context *context, double *ms) {
    float elapsed = 0;
    cudaError_t error = cudaStreamSynchronize(context->stream);
    error = error ? error : cudaEventElapsedTime(&elapsed, context->started, context->computed);
    *ms = elapsed;
    return error;
}

// Gives `queue` a number on the device that has `fill` in each byte, and waits for what becomes of it.
template <class Queue>
cudaError_t run_for_number(pool_context *context, int fill, uint64_t *number, Queue queue) {
    auto *on_device = static_cast<unsigned long long *>(context->results);
    cudaError_t error = cudaMemsetAsync(on_device, fill, sizeof *on_device, context->stream);
    error = error ? error : queue(on_device);
    error = error ? error
                  : cudaMemcpyAsync(&context->report->number, on_device, sizeof *on_device,
                                    cudaMemcpyDeviceToHost, context->stream);
    error = error ? error : cudaStreamSynchronize(context->stream);
    *number = context->report->number;
    return error;
}

template <class Test>
__global__ void run_tests(const __grid_constant__ Test test, uint64_t count, unsigned long long *place) {
    uint64_t stride = uint64_t(gridDim.x) * blockDim.x;
    for (uint64_t at = uint64_t(blockIdx.x) * blockDim.x + threadIdx.x; at < count; at += stride) {
        if (test(at)) {
            atomicMin(place, at);
            return;
        }
    }
}

// Gives the first number below `count`, which is not 0, that `test` holds for, or UINT64_MAX.
template <class Test>
cudaError_t run_search(pool_context *context, const Test &test, uint64_t count, uint64_t *place) {
    constexpr int threads = 128, tests_per_thread = 16;
    return run_for_number(context, 0xFF, place, [&](unsigned long long *found) {
        run_tests<<<tiles_covering(count, threads * tests_per_thread), threads, 0, context->stream>>>(
            test, count, found);
        return cudaGetLastError();
    });
}

#endif
