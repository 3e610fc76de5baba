// What kernels share that cut a piece into tiles, one for each block.
#ifndef GRIDLENS_KERNELS_TILES_CUH
#define GRIDLENS_KERNELS_TILES_CUH

#include <cstdint>
#include <cub/block/block_reduce.cuh>

inline unsigned tiles_covering(uint64_t count, uint64_t per_tile) {
    return unsigned((count + per_tile - 1) / per_tile);
}

// The sum of the counts of all tiles before this block's, in every thread. A piece has so few tiles that each
// block adds them up itself sooner than a separate scan kernel could start.
template <int threads>
__device__ uint32_t tiles_sum_before(const uint32_t *counts) {
    using Reduce = cub::BlockReduce<uint32_t, threads>;
    __shared__ typename Reduce::TempStorage storage;
    __shared__ uint32_t total;
    uint32_t sum = 0;
    for (unsigned tile = threadIdx.x; tile < blockIdx.x; tile += threads)
        sum += counts[tile];
    sum = Reduce(storage).Sum(sum);
    if (threadIdx.x == 0)
        total = sum;
    __syncthreads();
    return total;
}

#endif
