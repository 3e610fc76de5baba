// A histogram of given floats, with atomics on global memory.
// Fault: a sample at the top of the range falls past the last bin.
//
// kernel = "histogram"
// grid = 3
// block = 128
// args = [{name = "bins", length = 10}, {name = "samples", length = 300, below = 65}, 300, 0.0, 64.0, 10]
// faulty.finding = {kind = "out_of_bounds", buffer = "bins", index = 10}

__global__ void histogram(unsigned long long *bins, const float *samples, int n, float low, float high,
                          int count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n || samples[i] < low || samples[i] > high)
        return;
    int bin = (int)floorf((samples[i] - low) / (high - low) * count);
#if !FAULT
    bin = min(bin, count - 1);
#endif
    atomicAdd(bins + bin, 1ull); // found here
}
