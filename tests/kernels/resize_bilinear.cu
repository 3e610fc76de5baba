// A bilinear enlargement, with indices computed in floating point.
// Fault: the lower neighbour is not clamped.
//
// kernel = "resize"
// grid = [2, 3]
// block = [16, 8]
// args = [{name = "out", length = 551, expect = "one_to_one"}, {name = "in", length = 88}, 11, 8, 29, 19]
// faulty.finding = {kind = "out_of_bounds", buffer = "in", index = 88}

__device__ float source_of(int i, float scale) {
    return fmaxf((i + 0.5f) * scale - 0.5f, 0.0f);
}

__global__ void resize(float *out, const float *in, int in_w, int in_h, int out_w, int out_h) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= out_w || y >= out_h)
        return;
    const float fx = source_of(x, (float)in_w / out_w), fy = source_of(y, (float)in_h / out_h);
    const int x0 = __float2int_rd(fx), y0 = static_cast<int>(floorf(fy));
    const int x1 = min(x0 + 1, in_w - 1), y1 = FAULT ? y0 + 1 : min(y0 + 1, in_h - 1);
    const float u = fx - x0, v = fy - y0;
    const float upper = (1 - u) * in[y0 * in_w + x0] + u * in[y0 * in_w + x1];
    const float lower = (1 - u) * in[y1 * in_w + x0] + u * in[y1 * in_w + x1]; // found here
    out[y * out_w + x] = (1 - v) * upper + v * lower;
}
