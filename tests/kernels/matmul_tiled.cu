// The textbook tiled matrix product.
// Fault: no barrier before the tiles are loaded again.
//
// kernel = "multiply"
// grid = [3, 2]
// block = [8, 8]
// args = [{name = "C", length = 247, expect = "one_to_one"}, {name = "A", length = 273},
//         {name = "B", length = 399}, 13, 19, 21]
// faulty.finding = {kind = "race", buffer = "As", index = 0, count = 384}

#define TILE 8

__global__ void multiply(float *C, const float *A, const float *B, int M, int N, int K) {
    __shared__ float As[TILE][TILE];
    __shared__ float Bs[TILE][TILE];
    int tx = threadIdx.x, ty = threadIdx.y;
    int row = blockIdx.y * TILE + ty, col = blockIdx.x * TILE + tx;
    float sum = 0.0f;
    for (int t = 0; t < (int)ceilf(K / (float)TILE); t++) {
        As[ty][tx] = row < M && t * TILE + tx < K ? A[row * K + t * TILE + tx] : 0.0f; // found here
        Bs[ty][tx] = col < N && t * TILE + ty < K ? B[(t * TILE + ty) * N + col] : 0.0f;
        __syncthreads();
        for (int k = 0; k < TILE; k++)
            sum += As[ty][k] * Bs[k][tx];
#if !FAULT
        __syncthreads();
#endif
    }
    if (row < M && col < N)
        C[row * N + col] = sum;
}
