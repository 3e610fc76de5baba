// A 2 by 2 max pool that also records where each maximum was.
// Fault: the grid is rounded down, so the last columns are never written.
//
// kernel = "pool"
// grid = [3, 2, 2]
// block = [4, 4]
// args = [{name = "out", length = 154, expect = "one_to_one"}, {name = "where", length = 154},
//         {name = "in", length = 616}, 11, 7]
// faulty.grid = [2, 2, 2]
// faulty.finding = {kind = "gap", buffer = "out", index = 8, count = 42}

__global__ void pool(float *out, int *where, const float *in, int w, int h) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= w || y >= h)
        return;
    const float *plane = in + blockIdx.z * 4 * w * h;
    const int corner = 2 * y * 2 * w + 2 * x, steps[] = {1, 2 * w, 2 * w + 1};
    int best = corner;
    float top = plane[corner];
    for (int step : steps)
        if (plane[corner + step] > top) {
            best = corner + step;
            top = plane[corner + step];
        }
    const int o = (blockIdx.z * h + y) * w + x;
    out[o] = top;
    where[o] = best;
}
