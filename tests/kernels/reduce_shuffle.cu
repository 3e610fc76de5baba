// A dot product: shuffles within warps, then the first warp sums their results.
// Fault: a warp's barrier stands where the block's is needed.
//
// kernel = "dot"
// grid = 3
// block = 160
// args = [{name = "result", length = 1}, {name = "a", length = 1234}, {name = "b", length = 1234}, 1234]
// faulty.finding = {kind = "race", buffer = "of_warp", index = 1, count = 12}

#define FULL_MASK 0xffffffffu

__device__ __forceinline__ float warp_sum(float v) {
#pragma unroll
    for (int by = warpSize / 2; by > 0; by /= 2)
        v += __shfl_down_sync(FULL_MASK, v, by);
    return v;
}

__global__ void dot(float *result, const float *__restrict__ a, const float *__restrict__ b, int n) {
    static __shared__ float of_warp[32];
    const int lane = threadIdx.x % warpSize, warp = threadIdx.x / warpSize;
    float v = 0;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        v += a[i] * b[i];
    v = warp_sum(v);
    if (lane == 0)
        of_warp[warp] = v; // found here
#if FAULT
    __syncwarp();
#else
    __syncthreads();
#endif
    if (warp == 0) {
        v = warp_sum(lane < blockDim.x / warpSize ? of_warp[lane] : 0.0f);
        if (lane == 0)
            atomicAdd(result, v);
    }
}
