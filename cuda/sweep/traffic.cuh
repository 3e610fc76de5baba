// The observer that counts each warp's requests of memory, and what they cost.
#pragma once

#include "sweep/player.cuh"

struct Choice {
    static DEVICE uint32_t slot(const sweep_job &job, uint32_t slot) {
        return job.traffic.swaps_axes ? traffic_swap_axes(slot, job.launch.block) : slot;
    }

    static DEVICE uint64_t block(const sweep_job &job, uint64_t item) {
        return traffic_block_of(item, job.traffic.stride, axes_volume(job.launch.grid));
    }
};

// The whole warp calls it.
DEVICE_CALLED void count_request(const sweep_traffic *job, uint32_t id, uint64_t item, uint64_t offset,
                                 bool may, bool sure) {
    __shared__ warp_request requests[SWEEP_THREADS / WARP_LANES];
    const site_arrangement *how = &job->sites[id];
    uint32_t active = __ballot_sync(WHOLE_WARP, may && how->is_counted);
    if (!active)
        return;
    bool is_uncertain = __any_sync(WHOLE_WARP, may && !sure);
    warp_request *request = &requests[threadIdx.x / WARP_LANES];
    request->offsets[own_lane()] = traffic_address(how, offset);
    __syncwarp();
    if (own_lane() == 0) {
        request->active = active;
        request->width = how->width;
        request->manner = how->manner;

        const traffic_sums more = traffic_of_request(request, how->is_shared, item);
        traffic_sums *all = &job->sums[id * SWEEP_TRAFFIC_COPIES + blockIdx.x % SWEEP_TRAFFIC_COPIES];
        atomic_add(&all->requests, more.requests);
        atomic_add(&all->actual, more.actual);
        atomic_add(&all->ideal, more.ideal);
        atomicMax((unsigned long long *)&all->best_rank, more.best_rank);
        if (uint64_t doubts = more.doubts | (is_uncertain ? TRAFFIC_MAY_NOT_HAPPEN : 0))
            atomic_set_bits(&all->doubts, doubts);
    }
    __syncwarp();
}

struct Buffer {
    Notes &notes;

    DEVICE Buffer(const sweep_job &, Notes &notes, uint32_t) : notes(notes) {}
};

template <visit_site SITE, unsigned ROLE>
struct Site {
    Buffer &buffer;

    DEVICE void see(Player &self, const Visit &seen) {
        if constexpr (SITE.kind < ACCESS_KINDS) {
            count_request(&self.job.traffic, SITE.id, self.item, seen.offset, seen.may, seen.sure);
        } else if (seen.may && self.job.traffic.sites[SITE.id].is_counted) {
            buffer.notes.add(SITE.id, {1, 0, self.number()});
            if constexpr (ROLE & SEE_CUTS)
                self.cut();
        }
    }
};

DEVICE void finish(const Player &) {}
