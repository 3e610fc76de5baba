// A whole bitonic sort in shared memory, which exchanges only what is out of order.
// Fault: a barrier for each stage, not for each step. Whether anything is written depends on the data, so the
// race is only possible.
//
// kernel = "sort"
// grid = 2
// block = 32
// args = [{name = "data", length = 128, expect = "one_to_one"}]
// faulty.verdict = "incomplete"
// faulty.finding = {kind = "race", buffer = "keys"}

__device__ inline void order(float &a, float &b, bool rising) {
    if ((a > b) == rising) {
        const float kept = a;
        a = b;
        b = kept;
    }
}

__global__ void sort(float *data) {
    __shared__ float keys[64];
    const unsigned t = threadIdx.x;
    float *mine = data + blockIdx.x * 64 + t;
    keys[t] = mine[0];
    keys[t + 32] = mine[32];
    for (unsigned size = 2; size <= 64; size <<= 1)
        for (unsigned stride = size / 2; stride > 0; stride >>= 1) {
            if (!FAULT || stride == size / 2)
                __syncthreads();
            const unsigned low = 2 * t - (t & (stride - 1));
            order(keys[low], keys[low + stride], (low & size) == 0);
        }
    __syncthreads();
    mine[0] = keys[t];
    mine[32] = keys[t + 32];
}
