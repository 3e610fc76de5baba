// Patches of a padded image laid out as columns, in a grid-stride macro.
// Fault: the loop's stride is the block, so blocks repeat each other's work.
//
// kernel = "im2col<float>"
// grid = 2
// block = 32
// args = [90, {name = "image", length = 297}, [9, 11, 3, 1, 2], 5, 6,
//         {name = "columns", length = 810, expect = "one_to_one"}]
// faulty.finding = {kind = "collision", buffer = "columns", index = 272}

#if FAULT
#define KERNEL_LOOP(i, n) for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < (n); i += blockDim.x)
#else
#define KERNEL_LOOP(i, n)                                                                                      \
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < (n); i += blockDim.x * gridDim.x)
#endif

struct Geometry {
    int height, width;
    short window, pad, stride;
};

template <typename scalar_t>
__global__ void im2col(const int n, const scalar_t *image, const Geometry g, int out_h, int out_w,
                       scalar_t *columns) {
    KERNEL_LOOP(id, n) {
        const int ox = id % out_w, oy = id / out_w % out_h, channel = id / out_w / out_h;
        scalar_t *to = columns + (channel * g.window * g.window * out_h + oy) * out_w + ox;
        for (int i = 0; i < g.window; ++i)
            for (int j = 0; j < g.window; ++j, to += out_h * out_w) {
                const int y = oy * g.stride - g.pad + i, x = ox * g.stride - g.pad + j;
                const bool inside = y >= 0 && x >= 0 && y < g.height && x < g.width;
                *to = inside ? image[(channel * g.height + y) * g.width + x] : scalar_t(0); // found here
            }
    }
}
