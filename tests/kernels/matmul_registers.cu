// A matrix product in which each thread keeps a TM by TN patch in registers.
// Fault: the cache of B's row is declared with TM elements.
//
// kernel = "sgemm<16, 32, 4, 2, 4>"
// grid = [2, 2]
// block = 64
// args = [23, 41, 10, 1.5, {name = "A", length = 230}, {name = "B", length = 410}, 0.5,
//         {name = "C", length = 943, expect = "one_to_one"}]
// faulty.finding = {kind = "out_of_bounds", buffer = "b_row"}

template <int BM, int BN, int BK, int TM, int TN>
__global__ void __launch_bounds__(BM *BN / (TM * TN))
    sgemm(int M, int N, int K, float alpha, const float *A, const float *B, float beta, float *C) {
    __shared__ float As[BM * BK], Bs[BK * BN];
    const int top = blockIdx.y * BM, left = blockIdx.x * BN;
    const int my_row = threadIdx.x / (BN / TN) * TM, my_col = threadIdx.x % (BN / TN) * TN;
    float patch[TM][TN] = {};
    float a_col[TM], b_row[FAULT ? TM : TN];
    for (int k0 = 0; k0 < K; k0 += BK) {
        for (int i = threadIdx.x; i < BM * BK; i += blockDim.x)
            As[i] = top + i / BK < M && k0 + i % BK < K ? A[(top + i / BK) * K + k0 + i % BK] : 0;
        for (int i = threadIdx.x; i < BK * BN; i += blockDim.x)
            Bs[i] = k0 + i / BN < K && left + i % BN < N ? B[(k0 + i / BN) * N + left + i % BN] : 0;
        __syncthreads();
        for (int k = 0; k < BK; k++) {
            for (int m = 0; m < TM; m++)
                a_col[m] = As[(my_row + m) * BK + k];
            for (int n = 0; n < TN; n++)
                b_row[n] = Bs[k * BN + my_col + n]; // found here
            for (int m = 0; m < TM; m++)
                for (int n = 0; n < TN; n++)
                    patch[m][n] += a_col[m] * b_row[n];
        }
        __syncthreads();
    }
    for (int m = 0; m < TM; m++)
        for (int n = 0; n < TN; n++)
            if (const int r = top + my_row + m, c = left + my_col + n; r < M && c < N)
                C[r * N + c] = alpha * patch[m][n] + beta * C[r * N + c];
}
