// A scaled sum over a grid of two dimensions.
// Fault: the block's number is made with blockDim in place of gridDim.
//
// kernel = "saxpy"
// grid = [5, 3]
// block = 32
// args = [470, 2.0, {name = "x", length = 470}, {name = "y", length = 470, expect = "one_to_one"}]
// faulty.finding = {kind = "gap", buffer = "y", index = 160, count = 310}

__global__ void saxpy(size_t n, float a, const float *x, float *y) {
    size_t block = blockIdx.y * (FAULT ? blockDim.x : gridDim.x) + blockIdx.x;
    size_t i = block * blockDim.x + threadIdx.x;
    if (i < n)
        y[i] = fmaf(a, x[i], y[i]);
}
