// Causal attention with a thread a query, whose scores are in a local array.
// Fault: the sequence is one longer than the array.
//
// kernel = "attend"
// grid = 2
// block = 32
// args = [{name = "out", length = 408, expect = "one_to_one"}, {name = "qkv", length = 1224}, 2, 17, 2, 6]
// faulty.finding = {kind = "out_of_bounds", buffer = "scores", index = 16}

#define MAX_T (FAULT ? 16 : 32)

__global__ void attend(float *out, const float *qkv, int B, int T, int NH, int HS) {
    for (int id = blockIdx.x * blockDim.x + threadIdx.x; id < B * T * NH; id += gridDim.x * blockDim.x) {
        const int h = id % NH, t = id / NH % T, b = id / (NH * T), C = NH * HS;
        const float *sequence = qkv + b * T * 3 * C + h * HS, *q = sequence + t * 3 * C;
        float scores[MAX_T], total = 0;
        for (int s = 0; s <= t; s++) {
            float dot = 0;
            for (int d = 0; d < HS; d++)
                dot += q[d] * sequence[s * 3 * C + C + d];
            dot = expf(dot / sqrtf(HS));
            scores[s] = dot; // found here
            total += dot;
        }
        for (int d = 0; d < HS; d++) {
            float mixed = 0;
            for (int s = 0; s <= t; s++)
                mixed += scores[s] * sequence[s * 3 * C + 2 * C + d];
            out[(b * T + t) * C + h * HS + d] = mixed / total;
        }
    }
}
