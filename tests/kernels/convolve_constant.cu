// A 5 by 5 convolution with its weights in constant memory.
// Fault: the column of the weights is not shifted by the radius.
//
// kernel = "convolve"
// grid = [2, 2]
// block = [16, 8]
// args = [{name = "out", length = 377, expect = "one_to_one"}, {name = "in", length = 377}, 29, 13]
// faulty.finding = {kind = "out_of_bounds", buffer = "weights", index = -2}

#define R 2
#define SIDE (2 * R + 1)

__constant__ float weights[SIDE * SIDE];

__global__ void convolve(float *out, const float *in, int width, int height) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height)
        return;
    float sum = 0;
    for (int dy = -R; dy <= R; dy++)
        for (int dx = -R; dx <= R; dx++) {
            if ((unsigned)(y + dy) >= height || (unsigned)(x + dx) >= width)
                continue;
            float w = weights[(dy + R) * SIDE + dx + (FAULT ? 0 : R)]; // found here
            sum += w * in[(y + dy) * width + x + dx];
        }
    out[y * width + x] = sum;
}
