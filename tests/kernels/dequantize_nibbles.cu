// Blocks of 32 four-bit weights with a half-precision scale, unpacked to floats.
// Fault: the high nibbles go a whole block further, not half a block.
//
// kernel = "dequantize"
// grid = 2
// block = 64
// args = [{name = "y", length = 224, expect = "one_to_one"}, {name = "blocks", length = 7}, 7]
// faulty.finding = {kind = "out_of_bounds", buffer = "y", index = 224, count = 16}

#include <cuda_fp16.h>
#include <stdint.h>

#define GROUP 32

typedef struct {
    half scale;
    uint8_t nibbles[GROUP / 2];
} packed4;
static_assert(sizeof(packed4) == 18, "no padding");

static __device__ __forceinline__ void unpack(const packed4 *block, int j, float2 &v) {
    const float scale = block->scale;
    v.x = ((block->nibbles[j] & 0xF) - 8) * scale;
    v.y = ((block->nibbles[j] >> 4) - 8) * scale;
}

__global__ void dequantize(float *y, const packed4 *blocks, int64_t count) {
    const int64_t i = (int64_t)blockDim.x * blockIdx.x + threadIdx.x, b = i / (GROUP / 2);
    if (b >= count)
        return;
    const int j = i % (GROUP / 2);
    float2 v;
    unpack(blocks + b, j, v);
    y[b * GROUP + j] = v.x;
    y[b * GROUP + j + (FAULT ? GROUP : GROUP / 2)] = v.y; // found here
}
