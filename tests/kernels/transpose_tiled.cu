// A transpose of half-precision matrices through a padded tile, a matrix for each z.
// Fault: the barrier stands before the loads.
//
// kernel = "transpose<__half, 16>"
// grid = [3, 2, 2]
// block = [16, 4]
// args = [{name = "out", length = 1890, expect = "one_to_one"}, {name = "in", length = 1890}, 27, 35]
// faulty.finding = {kind = "race", buffer = "tile", index = 1}

#include <cuda_fp16.h>

template <typename T, int Edge>
__global__ void transpose(T *out, const T *in, int rows, int cols) {
    __shared__ T tile[Edge][Edge + 1];
    in += (size_t)blockIdx.z * rows * cols;
    out += (size_t)blockIdx.z * rows * cols;
    int x = blockIdx.x * Edge + threadIdx.x, y = blockIdx.y * Edge;
#if FAULT
    __syncthreads();
#endif
    for (int j = threadIdx.y; j < Edge; j += blockDim.y)
        if (x < cols && y + j < rows)
            tile[j][threadIdx.x] = in[(y + j) * cols + x]; // found here
#if !FAULT
    __syncthreads();
#endif
    x = blockIdx.y * Edge + threadIdx.x;
    y = blockIdx.x * Edge;
    for (int j = threadIdx.y; j < Edge; j += blockDim.y)
        if (x < rows && y + j < cols)
            out[(y + j) * rows + x] = tile[threadIdx.x][j];
}
