// Each column's maximum by a compare-and-swap loop, which touches one address however often it goes round.
// Fault: the result is indexed by row.
//
// kernel = "column_max"
// grid = 2
// block = 64
// args = [{name = "best", length = 7}, {name = "in", length = 91}, 13, 7]
// faulty.finding = {kind = "out_of_bounds", buffer = "best", index = 7}

__device__ void atomic_max_float(float *address, float v) {
    int *bits = (int *)address;
    int seen = atomicOr(bits, 0), assumed;
    do {
        assumed = seen;
        seen = atomicCAS(bits, assumed, __float_as_int(fmaxf(v, __int_as_float(assumed))));
    } while (seen != assumed);
}

__global__ void column_max(float *best, const float *in, int rows, int cols) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < rows * cols)
        atomic_max_float(&best[FAULT ? i / cols : i % cols], in[i]);
}
