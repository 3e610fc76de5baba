// A layer norm with a warp a row and streaming loads and stores. It keeps each row's statistics.
// Fault: the mean is stored by block, not by row.
//
// kernel = "layer_norm"
// grid = 4
// block = [32, 3]
// args = [{name = "out", length = 550, expect = "one_to_one"},
//         {name = "mean", length = 11, expect = "one_to_one"},
//         {name = "rstd", length = 11, expect = "one_to_one"}, {name = "in", length = 550},
//         {name = "weight", length = 50}, {name = "bias", length = 50}, 11, 50]
// faulty.finding = {kind = "collision", buffer = "mean", index = 0}

__device__ float warp_mean(float v, int count) {
    for (int by = 16; by > 0; by /= 2)
        v += __shfl_xor_sync(0xFFFFFFFF, v, by);
    return v / count;
}

__global__ void layer_norm(float *__restrict__ out, float *__restrict__ mean, float *__restrict__ rstd,
                           const float *__restrict__ in, const float *weight, const float *bias, int N, int C) {
    int row = blockIdx.x * blockDim.y + threadIdx.y;
    if (row >= N)
        return;
    const float *x = in + row * C;
    float m = 0, v = 0;
    for (int c = threadIdx.x; c < C; c += 32)
        m += x[c];
    m = warp_mean(m, C);
    for (int c = threadIdx.x; c < C; c += 32)
        v += (x[c] - m) * (x[c] - m);
    float s = rsqrtf(warp_mean(v, C) + 1e-5f);
    if (threadIdx.x == 0) {
        mean[FAULT ? blockIdx.x : row] = m; // found here
        __stcs(rstd + row, s);
    }
    for (int c = threadIdx.x; c < C; c += 32)
        __stcs(&out[row * C + c], (__ldcs(x + c) - m) * s * __ldg(weight + c) + bias[c]);
}
