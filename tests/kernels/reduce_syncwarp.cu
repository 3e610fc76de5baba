// A maximum whose last rounds stay in one warp, ordered by __syncwarp.
// Fault: a lane may overwrite its value before its partner has read it.
//
// kernel = "block_max"
// grid = 3
// block = 64
// args = [{name = "out", length = 3, expect = "one_to_one"}, {name = "in", length = 170}, 170]
// faulty.finding = {kind = "race", buffer = "best", index = 0, count = 96}

__global__ void block_max(int *out, const int *in, int n) {
    __shared__ int best[64];
    const int t = threadIdx.x, i = blockIdx.x * 64 + t;
    best[t] = in[min(i, n - 1)];
    __syncthreads();
    if (t >= 32)
        return;
    int v = max(best[t], best[t + 32]);
    for (int by = 16; by; by >>= 1) {
        best[t] = v; // found here
        __syncwarp();
        v = max(v, best[t ^ by]);
#if !FAULT
        __syncwarp();
#endif
    }
    if (t == 0)
        out[blockIdx.x] = v;
}
