// A work-efficient exclusive scan, padded against bank conflicts.
// Fault: no barrier after the last round of the way down.
//
// kernel = "scan"
// grid = 2
// block = 64
// args = [{name = "data", length = 256, expect = "one_to_one"}]
// faulty.finding = {kind = "race", buffer = "tree"}

#define ITEMS 128
#define PADDED(i) ((i) + ((i) >> 5))

__global__ void scan(unsigned *data) {
    __shared__ unsigned tree[PADDED(ITEMS)];
    const int t = threadIdx.x;
    data += blockIdx.x * ITEMS;
    tree[PADDED(t)] = data[t];
    tree[PADDED(t + ITEMS / 2)] = data[t + ITEMS / 2];
    int span = 1;
    for (int busy = ITEMS / 2; busy > 0; busy >>= 1, span <<= 1) {
        __syncthreads();
        if (t < busy)
            tree[PADDED(span * (2 * t + 2) - 1)] += tree[PADDED(span * (2 * t + 1) - 1)];
    }
    if (t == 0)
        tree[PADDED(ITEMS - 1)] = 0;
    for (int busy = 1; busy < ITEMS; busy <<= 1) {
        span >>= 1;
        __syncthreads();
        if (t < busy) {
            unsigned &left = tree[PADDED(span * (2 * t + 1) - 1)],
                     &right = tree[PADDED(span * (2 * t + 2) - 1)];
            const unsigned carried = left;
            left = right;
            right += carried;
        }
    }
#if !FAULT
    __syncthreads();
#endif
    data[t] = tree[PADDED(t)];
    data[t + ITEMS / 2] = tree[PADDED(t + ITEMS / 2)];
}
