// Each row's sum and sum of squares with CUB's BlockReduce.
// Fault: the temporary storage is used again with no barrier.
//
// kernel = "moments<128>"
// grid = 3
// block = 128
// args = [{name = "out", length = 3, expect = "one_to_one"}, {name = "in", length = 900}, 300]
// faulty.finding = {kind = "race", buffer = "storage"}

#include <cub/block/block_reduce.cuh>

template <int Threads>
__global__ void moments(float2 *out, const float *in, int cols) {
    using Reduce = cub::BlockReduce<float, Threads>;
    __shared__ typename Reduce::TempStorage storage;
    float sum = 0, squares = 0;
    for (int c = threadIdx.x; c < cols; c += Threads) {
        const float v = in[blockIdx.x * cols + c];
        sum += v;
        squares += v * v;
    }
    sum = Reduce(storage).Sum(sum);
#if !FAULT
    __syncthreads();
#endif
    squares = Reduce(storage).Sum(squares);
    if (threadIdx.x == 0)
        out[blockIdx.x] = make_float2(sum, squares);
}
