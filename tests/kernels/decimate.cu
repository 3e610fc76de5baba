// Picks evenly spaced samples from a long signal.
// Fault: the product wraps in 32 bits before the division.
//
// kernel = "decimate"
// grid = 12
// block = 256
// args = [{name = "out", length = 3001, expect = "one_to_one"}, {name = "signal", length = 1000003}, 3001,
//         1000003]
// faulty.finding.kind = "out_of_bounds"
// faulty.finding.buffer = "signal"
// faulty.finding.index = -715415
// faulty.finding.count = 853
// faulty.finding.cause = {kind = "wraparound"}

__global__ void decimate(short *out, const short *signal, int count, int length) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count)
        return;
#if FAULT
    const long long from = i * length / count;
#else
    const long long from = (long long)i * length / count;
#endif
    out[i] = signal[from]; // found here
}
