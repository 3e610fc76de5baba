// Each warp plays one warp of several blocks in a row. Loops, shuffles and sums by block all need that.
#pragma once

#include "sweep/player.cuh"

constexpr bool IS_WALK = false;

template <class Choice, class Body>
DEVICE void drive(const sweep_job &job, Body body) {
    const uint32_t lanes = (uint32_t)axes_volume(job.launch.block), warps = (lanes - 1) / WARP_LANES + 1;
    const uint64_t tasks = (job.end - job.first + job.run - 1) / job.run * warps;
    Player self{job};
    for (uint64_t task = own_number() / WARP_LANES; task < tasks && !self.has_quit;
         task += gridDim.x * (SWEEP_THREADS / WARP_LANES)) {
        uint32_t slot = (uint32_t)(task % warps) * WARP_LANES + own_lane();
        self.is_present = slot < lanes;
        self.item = job.first + task / warps * job.run;
        const axes thread = axes_unflatten(Choice::slot(job, slot), job.launch.block);
        axes block = axes_unflatten(Choice::block(job, self.item), job.launch.grid);
#pragma unroll 1
        for (uint64_t end = number_min(self.item + job.run, job.end); self.item < end && !self.has_quit;
             self.item++, axes_step(&block, job.launch.grid)) {
            const uint64_t at[] = {thread.x, thread.y, thread.z, block.x, block.y, block.z};
#pragma unroll
            for (int axis = 0; axis < 6; axis++)
                self.at[axis] = (uint32_t)at[axis];
            self.begin();
            body(self);
        }
    }
}
