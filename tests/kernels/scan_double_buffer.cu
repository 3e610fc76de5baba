// A Hillis-Steele scan that swaps two halves of dynamic shared memory.
// Fault: the launch gives room for one half only.
//
// kernel = "scan"
// grid = 3
// block = 96
// shared_bytes = 768
// args = [{name = "out", length = 250, expect = "one_to_one"}, {name = "in", length = 250}, 250]
// faulty.shared_bytes = 384
// faulty.finding = {kind = "out_of_bounds", buffer = "halves"}

template <typename T>
__device__ void exchange(T &a, T &b) {
    T kept = a;
    a = b;
    b = kept;
}

__global__ void scan(int *out, const int *in, int n) {
    extern __shared__ int halves[];
    int *now = halves, *next = halves + blockDim.x;
    const int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
    now[t] = i < n ? in[i] : 0;
    __syncthreads();
    for (int by = 1; by < blockDim.x; by *= 2) {
        next[t] = t >= by ? now[t] + now[t - by] : now[t];
        __syncthreads();
        exchange(now, next);
    }
    if (i < n)
        out[i] = now[t];
}
