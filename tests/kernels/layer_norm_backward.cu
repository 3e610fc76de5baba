// The gradients of a layer norm's weight and bias, a thread a row.
// Fault: one of the two sums is not atomic.
//
// kernel = "backward"
// grid = 2
// block = 32
// args = [{name = "dweight", length = 23}, {name = "dbias", length = 23}, {name = "dout", length = 1035},
//         {name = "normed", length = 1035}, 45, 23]
// faulty.finding = {kind = "collision", buffer = "dbias", index = 0}

__global__ void backward(float *dweight, float *dbias, const float *dout, const float *normed, int N, int C) {
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= N)
        return;
    const float *d = dout + row * C, *x = normed + row * C;
    for (int c = 0; c < C; c++, d++, x++) {
        atomicAdd(&dweight[c], *d * *x);
#if FAULT
        dbias[c] += *d; // found here
#else
        atomicAdd(&dbias[c], *d);
#endif
    }
}
