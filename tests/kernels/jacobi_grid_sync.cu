// Jacobi sweeps in one cooperative launch, swapping two global buffers.
// Fault: only the block waits between sweeps.
//
// kernel = "relax"
// grid = 3
// block = 64
// cooperative = true
// args = [{name = "a", length = 150}, {name = "b", length = 150}, 150, 4]
// faulty.finding = {kind = "race", buffer = "b", index = 63, count = 4}

#include <cooperative_groups.h>

namespace cg = cooperative_groups;

__global__ void relax(float *a, float *b, int n, int sweeps) {
    cg::grid_group grid = cg::this_grid();
    const int i = grid.thread_rank();
    for (int s = 0; s < sweeps; s++) {
        if (i < n)
            b[i] = i == 0 || i == n - 1 ? a[i] : 0.5f * (a[i - 1] + a[i + 1]); // found here
#if FAULT
        cg::this_thread_block().sync();
#else
        grid.sync();
#endif
        float *kept = a;
        a = b;
        b = kept;
    }
}
