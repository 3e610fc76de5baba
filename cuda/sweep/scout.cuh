// The observer that singles out blocks for the host to replay, or lists a formula's indices.
#pragma once

#include "sweep/player.cuh"

using Choice = PlainChoice;

DEVICE_CALLED bool is_sought(const sweep_scout *job, visit_site site, int64_t offset) {
    int64_t first = visit_element(offset, job->element_bytes),
            last = visit_element(visit_last(offset, site), job->element_bytes);
    uint64_t low = 0;
    for (uint64_t high = job->sought_count; low < high;) {
        uint64_t middle = (low + high) / 2;
        if (job->sought[middle] < first)
            low = middle + 1;
        else
            high = middle;
    }
    return low < job->sought_count && job->sought[low] <= last;
}

struct Buffer {
    DEVICE Buffer(const sweep_job &, Notes &, uint32_t) {}
};

template <visit_site SITE, unsigned ROLE>
struct Site {
    Buffer &buffer;

    DEVICE void see(Player &self, const Visit &seen) {
        const sweep_scout &job = self.job.scout;
        const int64_t offset = (int64_t)seen.offset;
        if (!seen.may)
            return;
        if constexpr (ROLE & SEE_COUNTED)
            self.sum++;
        if constexpr (ROLE & SEE_SOUGHT)
            self.sum += offset >= job.lowest && offset <= job.highest && is_sought(&job, SITE, offset);
        if constexpr (ROLE & SEE_LISTED)
            self.sum = seen.offset ^ (uint64_t)LAYOUT_IDLE;
        // The first thread weighs as much as all the others together.
        if constexpr (ROLE & SEE_BALANCED)
            self.sum += (visit_mix(seen.round, SITE.id + 1) | 1) *
                        (self.slot() ? 1 : 1 - axes_volume(self.job.launch.block));
        if ((ROLE & SEE_CUTS) || ((ROLE & SEE_DOUBTED) && !seen.sure))
            self.cut();
    }
};

DEVICE void finish(const Player &self) {
    const sweep_scout &job = self.job.scout;
    if (job.column && self.is_present && self.number() - job.first_thread < job.count)
        job.column[self.number() - job.first_thread] = (int64_t)(self.sum ^ (uint64_t)LAYOUT_IDLE);
    if (!job.column)
        self.add_sum_to_block();
}
