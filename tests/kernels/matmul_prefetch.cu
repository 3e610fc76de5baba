// A product with a transposed matrix that loads the next stage by float4 while it uses this one, so that one
// barrier a round is enough.
// Fault: the load goes to the stage in use.
//
// kernel = "multiply"
// grid = [3, 2]
// block = [8, 8]
// args = [{name = "C", length = 384, expect = "one_to_one"}, {name = "A", length = 768},
//         {name = "Bt", length = 1152}, 24, 48]
// faulty.finding = {kind = "race", buffer = "stages"}

#define AS_FLOAT4(x) (*reinterpret_cast<float4 *>(&(x)))

__global__ void multiply(float *C, float *A, float *Bt, int N, int K) {
    __shared__ __align__(16) float stages[2][2][8][16];
    const int t = threadIdx.y * 8 + threadIdx.x, side = t / 32, r = t % 32 / 4, c = t % 4 * 4;
    float *from = side ? Bt + (blockIdx.x * 8 + r) * K : A + (blockIdx.y * 8 + r) * K;
    auto load = [=](int stage, int k0) { AS_FLOAT4(stages[stage][side][r][c]) = AS_FLOAT4(from[k0 + c]); };
    load(0, 0);
    float sum = 0;
    for (int k0 = 0, stage = 0; k0 < K; k0 += 16, stage ^= 1) {
        __syncthreads();
        if (k0 + 16 < K)
            load(FAULT ? stage : stage ^ 1, k0 + 16);
        for (int k = 0; k < 16; k++)
            sum += stages[stage][0][threadIdx.y][k] * stages[stage][1][threadIdx.x][k];
    }
    C[(blockIdx.y * 8 + threadIdx.y) * N + blockIdx.x * 8 + threadIdx.x] = sum;
}
