// Token and position embeddings, gathered by given 64-bit tokens. -1 is padding.
// Fault: padding is looked up too.
//
// kernel = "embed"
// grid = 2
// block = 64
// args = [{name = "out", length = 100, expect = "one_to_one"},
//         {name = "tokens", values = [3, 0, 11, 7, -1, 5, 5, 2, -1, -1]}, {name = "table", length = 120},
//         {name = "places", length = 50}, 10, 5, 10]
// faulty.finding = {kind = "out_of_bounds", buffer = "table", index = -10, count = 30}

#include <stdint.h>

__global__ void embed(float *out, const int64_t *tokens, const float *table, const float *places, int count,
                      int T, int C) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count * C)
        return;
    const int which = i / C, c = i % C;
    const int64_t token = tokens[which];
    float v = places[which % T * C + c];
    if (FAULT || token >= 0)
        v += table[token * C + c]; // found here
    out[i] = v;
}
