// A sum in one launch: the block that finishes last adds up the others' results. A fence with an atomic orders
// that, which is not modelled.
// Fault: the loop runs one element too far.
//
// kernel = "sum_once"
// grid = 5
// block = 32
// verdict = "incomplete"
// args = [{name = "total", length = 1}, {name = "partial", length = 5}, {name = "in", length = 700}, 700]
// faulty.finding = {kind = "out_of_bounds", buffer = "in", index = 700, count = 1}

__device__ unsigned finished = 0;

__global__ void sum_once(float *total, volatile float *partial, const float *in, int n) {
    float v = 0;
    for (int i = blockIdx.x * 32 + threadIdx.x; FAULT ? i <= n : i < n; i += gridDim.x * 32)
        v += in[i]; // found here
    for (int by = 16; by; by /= 2)
        v += __shfl_xor_sync(~0u, v, by);
    if (threadIdx.x != 0)
        return;
    partial[blockIdx.x] = v;
    __threadfence();
    if (atomicInc(&finished, gridDim.x - 1) == gridDim.x - 1) {
        __threadfence();
        float all = 0;
        for (unsigned b = 0; b < gridDim.x; b++)
            all += partial[b];
        *total = all;
    }
}
