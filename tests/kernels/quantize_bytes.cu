// Floats to blocks of 32 bytes with a scale. The lanes of a warp write different bytes of one struct.
// Fault: the block's number leaves out the row.
//
// kernel = "quantize"
// grid = [2, 3]
// block = 64
// args = [{name = "raw", length = 306}, {name = "x", length = 288}, 96]
// faulty.finding = {kind = "collision", buffer = "raw", index = 0}

#include <cuda_fp16.h>
#include <stdint.h>

struct packed8 {
    half scale;
    int8_t levels[32];
};

__global__ void quantize(void *__restrict__ raw, const float *__restrict__ x, const int cols) {
    const int col = blockDim.x * blockIdx.x + threadIdx.x;
    if (col >= cols)
        return;
    const int i = blockIdx.y * cols + col;
    packed8 *block = (packed8 *)raw + (FAULT ? col : i) / 32;
    float largest = fabsf(x[i]);
#pragma unroll
    for (int mask = 16; mask > 0; mask >>= 1)
        largest = fmaxf(largest, __shfl_xor_sync(0xffffffff, largest, mask, 32));
    block->levels[i % 32] = largest == 0.0f ? 0 : roundf(x[i] * 127 / largest);
    if (i % 32 == 0)
        block->scale = largest / 127;
}
