// Attention with a running softmax over tiles of keys and values, carved from dynamic shared memory.
// Fault: the launch counts the shared memory in floats, not in bytes.
//
// kernel = "attend<8>"
// grid = [2, 2]
// block = 16
// shared_bytes = 768
// args = [{name = "O", length = 432, expect = "one_to_one"}, {name = "Q", length = 432},
//         {name = "K", length = 432}, {name = "V", length = 432}, 27, 12, 0.35]
// faulty.shared_bytes = 192
// faulty.finding = {kind = "out_of_bounds", buffer = "sram"}

template <int D>
__global__ void attend(float *O, const float *Q, const float *K, const float *V, int N, int Bc, float scale) {
    extern __shared__ float sram[];
    float *keys = sram, *values = &sram[Bc * D];
    const int head = blockIdx.y * N * D, row = blockIdx.x * blockDim.x + threadIdx.x;
    float q[D], mixed[D] = {0}, top = -1e30f, total = 0;
    for (int d = 0; d < D; d++)
        q[d] = row < N ? Q[head + row * D + d] : 0;
    for (int first = 0; first < N; first += Bc) {
        const int count = min(Bc, N - first);
        for (int i = threadIdx.x; i < count * D; i += blockDim.x) {
            keys[i] = K[head + first * D + i];
            values[i] = V[head + first * D + i]; // found here
        }
        __syncthreads();
        for (int j = 0; j < count; j++) {
            float score = 0;
            for (int d = 0; d < D; d++)
                score += q[d] * keys[j * D + d] * scale;
            const float higher = fmaxf(top, score), old = __expf(top - higher), weight = __expf(score - higher);
            for (int d = 0; d < D; d++)
                mixed[d] = mixed[d] * old + weight * values[j * D + d];
            total = total * old + weight;
            top = higher;
        }
        __syncthreads();
    }
    if (row < N)
        for (int d = 0; d < D; d++)
            O[head + row * D + d] = mixed[d] / total;
}
