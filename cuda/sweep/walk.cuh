// Each thread plays a run of threads. WALK_ORDER names the launch's six axes from the fastest on, so that a
// run's accesses lie side by side and can be merged in a register.
#pragma once

#include "sweep/player.cuh"

constexpr bool IS_WALK = true;

template <class Choice, class Body>
DEVICE void drive(const sweep_job &job, Body body) {
    constexpr int order[] = {WALK_ORDER}, inner = order[0];
    const axes block = job.launch.block, grid = job.launch.grid;
    const uint64_t sizes[] = {block.x, block.y, block.z, grid.x, grid.y, grid.z}, lanes = axes_volume(block);
    Player self{job};
    for (uint64_t start = job.first * lanes + own_number() * job.run; start < job.end * lanes;
         start += (uint64_t)gridDim.x * SWEEP_THREADS * job.run) {
        uint64_t rest = start;
#pragma unroll
        for (int axis : order) {
            self.at[axis] = (uint32_t)(rest % sizes[axis]);
            rest /= sizes[axis];
        }
        for (uint32_t left = (uint32_t)number_min(job.run, job.end * lanes - start); left;) {
            uint32_t count = min(left, (uint32_t)sizes[inner] - self.at[inner]), end = self.at[inner] + count;
#pragma unroll 1
            do {
                self.begin();
                body(self);
            } while (++self.at[inner] != end);
            left -= count;
            // The inner axis has come to its end, unless the run has.
            self.at[inner] = 0;
            bool carries = true;
#pragma unroll
            for (int i = 1; i < 6; i++) {
                self.at[order[i]] += carries;
                carries = self.at[order[i]] == (uint32_t)sizes[order[i]];
                self.at[order[i]] = carries ? 0 : self.at[order[i]];
            }
        }
    }
    __syncwarp();
}
