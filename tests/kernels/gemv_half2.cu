// A half-precision matrix times a vector, a warp a row, read in pairs.
// Fault: rows of odd length are not padded, so every other one starts between two pairs.
//
// kernel = "gemv"
// grid = 3
// block = [32, 4]
// args = [{name = "y", length = 10, expect = "one_to_one"}, {name = "weights", length = 760},
//         {name = "x", length = 75}, 10, 75]
// faulty.finding = {kind = "misaligned", buffer = "weights", index = 75}

#include <cuda_fp16.h>

__global__ void gemv(half *y, const half *weights, const float *x, int rows, int cols) {
    const int row = blockIdx.x * blockDim.y + threadIdx.y;
    if (row >= rows)
        return;
    const half *line = weights + row * (FAULT ? cols : (cols + 1) & ~1);
    float sum = 0;
    for (int p = threadIdx.x; p < cols / 2; p += 32) {
        const half2 pair = reinterpret_cast<const half2 *>(line)[p];
        sum += __low2float(pair) * x[2 * p] + __high2float(pair) * x[2 * p + 1];
    }
    if (threadIdx.x == 0 && cols % 2)
        sum += __half2float(line[cols - 1]) * x[cols - 1];
    for (int mask = 16; mask > 0; mask >>= 1)
        sum += __shfl_xor_sync(0xffffffff, sum, mask, 32);
    if (threadIdx.x == 0)
        y[row] = __float2half(sum);
}
