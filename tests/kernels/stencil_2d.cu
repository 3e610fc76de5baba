// A step of heat flow. The block loads its tile and halo in a loop, clamped to the plate.
// Fault: rows are clamped to the height, not to the last row.
//
// kernel = "heat"
// grid = [3, 3]
// block = [16, 8]
// args = [{name = "next", length = 777, expect = "one_to_one"}, {name = "now", length = 777}, 37, 21, 0.2]
// faulty.finding = {kind = "out_of_bounds", buffer = "now", index = 777}

constexpr int TileX = 16, TileY = 8;

__device__ inline int clamp_to(int v, int low, int high) {
    return v < low ? low : v > high ? high : v;
}

__global__ void heat(float *next, const float *now, int w, int h, float rate) {
    __shared__ float tile[TileY + 2][TileX + 2];
    const int left = blockIdx.x * TileX, top = blockIdx.y * TileY;
    for (int k = threadIdx.y * TileX + threadIdx.x; k < (TileX + 2) * (TileY + 2); k += TileX * TileY) {
        const int r = k / (TileX + 2), c = k % (TileX + 2);
        const int y = clamp_to(top + r - 1, 0, FAULT ? h : h - 1), x = clamp_to(left + c - 1, 0, w - 1);
        tile[r][c] = now[y * w + x]; // found here
    }
    __syncthreads();
    const int x = left + threadIdx.x, y = top + threadIdx.y, r = threadIdx.y + 1, c = threadIdx.x + 1;
    if (x < w && y < h)
        next[y * w + x] = tile[r][c] + rate * (tile[r - 1][c] + tile[r + 1][c] + tile[r][c - 1] +
                                               tile[r][c + 1] - 4 * tile[r][c]);
}
