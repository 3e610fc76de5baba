// A seven-point Laplacian with periodic borders.
// Fault: z leaves out the block's position.
//
// kernel = "laplace"
// grid = [2, 3, 3]
// block = [8, 4, 2]
// args = [{name = "out", length = 715, expect = "one_to_one"}, {name = "u", length = 715}, [13, 11, 5]]
// faulty.finding = {kind = "collision", buffer = "out", index = 0}

__global__ void laplace(double *out, const double *u, int3 size) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
#if FAULT
    const int z = threadIdx.z;
#else
    const int z = blockIdx.z * blockDim.z + threadIdx.z;
#endif
    if (x >= size.x || y >= size.y || z >= size.z)
        return;
    auto at = [&](int dx, int dy, int dz) {
        return (((z + dz + size.z) % size.z) * size.y + (y + dy + size.y) % size.y) * size.x +
               (x + dx + size.x) % size.x;
    };
    const double around =
        u[at(-1, 0, 0)] + u[at(1, 0, 0)] + u[at(0, -1, 0)] + u[at(0, 1, 0)] + u[at(0, 0, -1)] + u[at(0, 0, 1)];
    out[at(0, 0, 0)] = around - 6 * u[at(0, 0, 0)]; // found here
}
