// A transpose with one thread an element.
// Fault: the output has the input's row length, which is right only for a square.
//
// kernel = "transpose"
// grid = [2, 3]
// block = [16, 16]
// args = [{name = "out", length = 855, expect = "one_to_one"}, {name = "in", length = 855}, 45, 19]
// faulty.finding = {kind = "collision", buffer = "out", index = 19}

__global__ void transpose(float *out, const float *in, int rows, int cols) {
    int col = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row < rows && col < cols)
        out[col * (FAULT ? cols : rows) + row] = in[row * cols + col]; // found here
}
