// Rotary embeddings in place, pairing each element with the one half a head away.
// Fault: the partner is the next element, as in the interleaved layout.
//
// kernel = "rope<true>"
// grid = [7, 3]
// block = 16
// args = [{name = "x", length = 504, expect = "one_to_one"}, {name = "positions", length = 7, below = 100},
//         3, 24, 10000.0]
// faulty.finding = {kind = "collision", buffer = "x", index = 1}

template <bool Forward>
static __global__ void rope(float *x, const int *positions, int heads, int dims, float base) {
    const int i = threadIdx.x;
    if (i >= dims / 2)
        return;
    float sine, cosine;
    sincosf(positions[blockIdx.x] * powf(base, -2.0f * i / dims), &sine, &cosine);
    if constexpr (!Forward)
        sine = -sine;
    float *head = x + (blockIdx.x * heads + blockIdx.y) * dims;
    const int partner = FAULT ? i + 1 : i + dims / 2;
    const float a = head[i], b = head[partner];
    head[i] = a * cosine - b * sine;
    head[partner] = a * sine + b * cosine;
}
