// A histogram of given bytes, counted for each block in shared memory first.
// Fault: counting starts before every bin is cleared.
//
// kernel = "histogram"
// grid = 3
// block = 96
// args = [{name = "bins", length = 256}, {name = "bytes", length = 1001, below = 256}, 1001]
// faulty.finding = {kind = "collision", buffer = "mine"}

#define BINS 256

__global__ void histogram(unsigned *bins, const unsigned char *bytes, int n) {
    __shared__ unsigned mine[BINS];
    for (int b = threadIdx.x; b < BINS; b += blockDim.x)
        mine[b] = 0;
#if !FAULT
    __syncthreads();
#endif
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x)
        atomicAdd(&mine[bytes[i]], 1);
    __syncthreads();
    for (int b = threadIdx.x; b < BINS; b += blockDim.x)
        if (mine[b] > 0)
            atomicAdd(&bins[b], mine[b]);
}
