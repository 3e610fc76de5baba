// A moving sum over a shared window with a halo on each side.
// Fault: the left halo is loaded without a guard.
//
// kernel = "smooth"
// grid = 4
// block = 64
// args = [{name = "out", length = 230, expect = "one_to_one"}, {name = "in", length = 230}, 230]
// faulty.finding = {kind = "out_of_bounds", buffer = "in", index = -3, count = 3}

#define RADIUS 3
#define BLOCK 64

__global__ void smooth(float *out, const float *in, int n) {
    __shared__ float window[BLOCK + 2 * RADIUS];
    const int g = blockIdx.x * BLOCK + threadIdx.x, l = threadIdx.x + RADIUS;
    window[l] = g < n ? in[g] : 0;
    if (threadIdx.x < RADIUS) {
#if FAULT
        window[l - RADIUS] = in[g - RADIUS]; // found here
#else
        window[l - RADIUS] = g >= RADIUS ? in[g - RADIUS] : 0;
#endif
        window[l + BLOCK] = g + BLOCK < n ? in[g + BLOCK] : 0;
    }
    __syncthreads();
    if (g >= n)
        return;
    float sum = 0;
    for (int d = -RADIUS; d <= RADIUS; d++)
        sum += window[l + d];
    out[g] = sum;
}
