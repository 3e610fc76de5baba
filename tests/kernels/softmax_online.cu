// A softmax in one pass with a warp a row, which branches on the data.
// Fault: the spare warps of the last block have no guard.
//
// kernel = "softmax"
// grid = 3
// block = 128
// args = [{name = "out", length = 700, expect = "one_to_one"}, {name = "in", length = 700}, 10, 70]
// faulty.finding = {kind = "out_of_bounds", buffer = "out", index = 700, count = 140}

#include <float.h>

struct Running {
    float top, sum;
    __device__ void absorb(const Running &other) {
        if (other.top > top) {
            sum = sum * __expf(top - other.top) + other.sum;
            top = other.top;
        } else {
            sum += other.sum * __expf(other.top - top);
        }
    }
};

__global__ void softmax(float *out, const float *in, int N, int C) {
    const int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
#if !FAULT
    if (row >= N)
        return;
#endif
    Running seen{-FLT_MAX, 0};
    for (int i = lane; i < C; i += 32)
        seen.absorb({in[row * C + i], 1});
    for (int by = 16; by; by /= 2)
        seen.absorb({__shfl_xor_sync(~0u, seen.top, by), __shfl_xor_sync(~0u, seen.sum, by)});
    for (int i = lane; i < C; i += 32)
        out[row * C + i] = __expf(in[row * C + i] - seen.top) / seen.sum; // found here
}
