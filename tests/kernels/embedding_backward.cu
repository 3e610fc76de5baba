// Gradients scattered to the rows of given tokens.
// Fault: no atomic, although one token comes twice.
//
// kernel = "scatter"
// grid = 6
// block = 32
// args = [{name = "dtable", length = 400}, {name = "dout", length = 240},
//         {name = "tokens", values = [9, 4, 1, 7, 4, 0]}, 40]
// faulty.finding = {kind = "collision", buffer = "dtable", index = 160}

__global__ void scatter(float *dtable, const float *dout, const int *__restrict__ tokens, int C) {
    float *row = dtable + __ldg(&tokens[blockIdx.x]) * C;
    for (int c = threadIdx.x; c < C; c += blockDim.x) {
#if FAULT
        row[c] += dout[blockIdx.x * C + c]; // found here
#else
        atomicAdd(row + c, dout[blockIdx.x * C + c]);
#endif
    }
}
