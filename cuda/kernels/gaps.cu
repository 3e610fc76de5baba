// Finds the elements that no thread has marked.
#include "kernels/generated.h"
#include "sweep/notes.cuh"

#include <algorithm>

namespace {

constexpr int THREADS = 256;
constexpr uint64_t GRAINS_A_THREAD = 1024;

__global__ void find_gaps(const marks map, uint64_t each, uint64_t run, sweep_gauge *found) {
    uint64_t first = (blockIdx.x * uint64_t(THREADS) + threadIdx.x) * run;
    visit_fault gaps = marks_find_gaps(&map, first, number_min(first + run, marks_grains(&map) / each), each);
    gauge_add_together(found, gaps.count, gaps.offset);
}

} // namespace

cudaError_t generated_find_gaps(pool_context *context, const marks *map, uint64_t each, visit_fault *gaps) {
    uint64_t run = std::max<uint64_t>(GRAINS_A_THREAD / each, 1);
    auto *host = reinterpret_cast<sweep_gauge *>(context->staging);
    auto *found = static_cast<sweep_gauge *>(context->results);
    *host = {{0, INT64_MAX, 0}, 0};
    cudaError_t error = cudaMemcpyAsync(found, host, sizeof *host, cudaMemcpyDefault, context->stream);
    if (error)
        return error;
    find_gaps<<<unsigned(marks_grains(map) / each / run / THREADS + 1), THREADS, 0, context->stream>>>(
        *map, each, run, found);
    error = cudaGetLastError();
    error = error ? error : cudaMemcpyAsync(host, found, sizeof *host, cudaMemcpyDefault, context->stream);
    error = error ? error : cudaStreamSynchronize(context->stream);
    *gaps = host->all;
    return error;
}
