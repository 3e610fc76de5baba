// Stream compaction. An atomic gives each slot, so where a thread writes is unknown.
// Fault: the guard lets one thread too many through.
//
// kernel = "keep_positive"
// grid = 2
// block = 128
// verdict = "incomplete"
// args = [{name = "kept", length = 200}, {name = "count", length = 1}, {name = "in", length = 200}, 200]
// faulty.finding = {kind = "out_of_bounds", buffer = "in", index = 200, count = 1}

__global__ void keep_positive(int *kept, int *count, const int *in, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (FAULT ? i > n : i >= n)
        return;
    const int v = in[i]; // found here
    if (v > 0)
        kept[atomicAdd(count, 1)] = v;
}
