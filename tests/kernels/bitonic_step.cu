// One step of a bitonic sort in global memory.
// Fault: both threads of a pair do the exchange.
//
// kernel = "bitonic_step"
// grid = 4
// block = 64
// args = [{name = "keys", length = 256, expect = "one_to_one"}, 64, 128]
// faulty.finding = {kind = "collision", buffer = "keys", index = 0}

__global__ void bitonic_step(int *keys, unsigned j, unsigned k) {
    const unsigned i = threadIdx.x + blockDim.x * blockIdx.x, partner = i ^ j;
#if !FAULT
    if (partner < i)
        return;
#endif
    const int low = min(keys[i], keys[partner]), high = max(keys[i], keys[partner]);
    const bool rising = (i & k) == 0;
    keys[i] = rising ? low : high;
    keys[partner] = rising ? high : low;
}
