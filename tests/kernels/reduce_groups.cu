// A sum with cooperative groups, one update of the total a warp.
// Fault: the update is not atomic.
//
// kernel = "sum"
// grid = 3
// block = 64
// args = [{name = "total", length = 1}, {name = "in", length = 777}, 777]
// faulty.finding = {kind = "collision", buffer = "total", index = 0}

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

namespace cg = cooperative_groups;

__global__ void sum(float *total, const float *in, int n) {
    cg::thread_block block = cg::this_thread_block();
    cg::thread_block_tile<32> warp = cg::tiled_partition<32>(block);
    float v = 0;
    for (int i = block.group_index().x * block.size() + block.thread_rank(); i < n;
         i += gridDim.x * block.size())
        v += in[i];
    v = cg::reduce(warp, v, cg::plus<float>());
    if (warp.thread_rank() == 0) {
#if FAULT
        *total += v; // found here
#else
        atomicAdd(total, v);
#endif
    }
}
