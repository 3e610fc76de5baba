// A sum by halving in shared memory, two elements a thread.
// Fault: no barrier between the rounds.
//
// kernel = "block_sums<float, 128>"
// grid = 4
// block = 128
// args = [{name = "sums", length = 4, expect = "one_to_one"}, {name = "in", length = 1000}, 1000]
// faulty.finding = {kind = "race", buffer = "partial", index = 1, count = 252}

template <typename T, unsigned Threads>
__global__ void block_sums(T *sums, const T *in, unsigned n) {
    __shared__ T partial[Threads];
    const unsigned t = threadIdx.x, i = blockIdx.x * Threads * 2 + t;
    T mine = i < n ? in[i] : T(0);
    if (i + Threads < n)
        mine += in[i + Threads];
    partial[t] = mine;
    __syncthreads();
    for (unsigned half = Threads / 2; half > 0; half >>= 1) {
        if (t < half)
            partial[t] += partial[t + half]; // found here
#if !FAULT
        __syncthreads();
#endif
    }
    if (t == 0)
        sums[blockIdx.x] = partial[0];
}
