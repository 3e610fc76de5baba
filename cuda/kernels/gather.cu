// A gather in blocks of the client's own shape, each with its tile of the values in shared memory.
#include "kernels/run.cuh"

namespace {

struct IsOutside {
    gather_job job;
    __device__ bool operator()(uint64_t at) const {
        return gather_is_outside(&job, at);
    }
};

// The grid is a run of the launch's blocks, so that a large launch can go in pieces.
__global__ void __launch_bounds__(LAUNCH_MOST_LANES)
    gather(const __grid_constant__ gather_job job, uint64_t first_block, unsigned long long *shared_reads) {
    extern __shared__ uint64_t tile[];
    uint64_t block = first_block + blockIdx.x;
    launch_thread thread = {axes_unflatten(block, job.launch.grid), run_axes(threadIdx), block,
                            axes_flatten(run_axes(threadIdx), run_axes(blockDim))};
    gather_stage(&job, &thread, tile);
    __syncthreads();
    unsigned long long reads = __syncthreads_count(gather_read(&job, &thread, tile));
    if (thread.slot == 0 && reads > 0)
        atomicAdd(shared_reads, reads);
}

} // namespace

cudaError_t kernels_find_outside(pool_context *context, const gather_job *job, uint64_t *place) {
    return run_search(context, IsOutside{*job}, layout_span(&job->launch), place);
}

cudaError_t kernels_gather(pool_context *context, const gather_job *job, gather_piece *piece) {
    size_t tile_bytes = axes_volume(job->launch.block) * sizeof *job->values;
    cudaError_t error = run_for_number(context, 0, &piece->shared_reads, [&](unsigned long long *reads) {
        return run_between_events(context, [&] {
            gather<<<unsigned(piece->count), run_size(job->launch.block), tile_bytes, context->stream>>>(
                *job, piece->first, reads);
            return cudaGetLastError();
        });
    });
    return error ? error : run_wait_for_time(context, &piece->compute_ms);
}
