// A copy between layouts, with sizes and strides in arrays of a struct that is passed by value.
// Fault: the loop takes in an unused axis, whose size is 0.
//
// kernel = "permute"
// grid = 2
// block = 128
// args = [{name = "out", length = 210, expect = "one_to_one"}, {name = "in", length = 210},
//         [3, [7, 5, 6, 0], [1, 42, 7, 0]], 210]
// faulty.finding = {kind = "division_by_zero"}

struct Layout {
    int axes;
    unsigned sizes[4], strides[4];

    __device__ unsigned offset_of(unsigned linear) const {
        unsigned offset = 0;
        for (int a = FAULT ? axes : axes - 1; a >= 0; --a) {
            offset += linear % sizes[a] * strides[a];
            linear /= sizes[a];
        }
        return offset;
    }
};

__global__ void permute(float *out, const float *in, const Layout from, unsigned n) {
    const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        out[i] = in[from.offset_of(i)];
}
