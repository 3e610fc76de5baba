// A softmax with a block a row, and one reduction helper for the maximum and the sum.
// Fault: the second reduction overwrites the first one's result while threads still read it.
//
// kernel = "softmax"
// grid = 5
// block = 64
// shared_bytes = 256
// args = [{name = "out", length = 755, expect = "one_to_one"}, {name = "in", length = 755}, 151]
// faulty.finding = {kind = "race", buffer = "scratch", index = 0, count = 5}

#include <math.h>

template <typename Op>
__device__ float across_block(float v, float *room, Op op) {
    room[threadIdx.x] = v; // found here
    for (unsigned s = blockDim.x / 2; s; s /= 2) {
        __syncthreads();
        if (threadIdx.x < s)
            room[threadIdx.x] = op(room[threadIdx.x], room[threadIdx.x + s]);
    }
    __syncthreads();
    v = room[0];
#if !FAULT
    __syncthreads();
#endif
    return v;
}

__global__ void softmax(float *out, const float *in, int C) {
    extern __shared__ float scratch[];
    const float *x = in + blockIdx.x * C;
    float *y = out + blockIdx.x * C;
    float top = -INFINITY, sum = 0;
    for (int i = threadIdx.x; i < C; i += blockDim.x)
        top = fmaxf(top, x[i]);
    top = across_block(top, scratch, [](float a, float b) { return fmaxf(a, b); });
    for (int i = threadIdx.x; i < C; i += blockDim.x)
        sum += y[i] = expf(x[i] - top);
    sum = across_block(sum, scratch, [](float a, float b) { return a + b; });
    for (int i = threadIdx.x; i < C; i += blockDim.x)
        y[i] /= sum;
}
