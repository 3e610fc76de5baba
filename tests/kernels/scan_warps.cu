// An inclusive scan by shuffles, with the warps' totals in shared memory.
// Fault: the first warp also asks for the total of the warp before it.
//
// kernel = "scan"
// grid = 2
// block = 128
// args = [{name = "out", length = 201, expect = "one_to_one"}, {name = "in", length = 201}, 201]
// faulty.finding = {kind = "out_of_bounds", buffer = "totals", index = -1, count = 64}

__device__ int warp_scan(int v, int lane) {
    for (int by = 1; by < 32; by <<= 1) {
        const int below = __shfl_up_sync(0xffffffff, v, by);
        if (lane >= by)
            v += below;
    }
    return v;
}

__global__ void scan(int *out, const int *in, int n) {
    __shared__ int totals[4];
    const int i = blockIdx.x * blockDim.x + threadIdx.x, lane = threadIdx.x & 31, warp = threadIdx.x >> 5;
    int v = warp_scan(i < n ? in[i] : 0, lane);
    if (lane == 31)
        totals[warp] = v;
    __syncthreads();
    if (warp == 0) {
        const int upto = warp_scan(lane < 4 ? totals[lane] : 0, lane);
        if (lane < 4)
            totals[lane] = upto;
    }
    __syncthreads();
    if (FAULT || warp > 0)
        v += totals[warp - 1]; // found here
    if (i < n)
        out[i] = v;
}
