// The observer that finds the grains of one buffer that several threads contest.
#pragma once

#include "sweep/player.cuh"

using Choice = PlainChoice;

DEVICE_CALLED void claim(const claim_map *map, claim_summary *done, visit_site site, uint64_t offset,
                         uint64_t thread) {
    claim_access(map, done, site, offset, thread);
}

struct Buffer {
    const visit_buffer memory;
    sweep_gauge *const gauges;
    claim_summary done = {};

    DEVICE Buffer(const sweep_job &job, Notes &, uint32_t id) : memory(job.buffers[id]), gauges(job.gauges) {}

    DEVICE ~Buffer() {
        gauge_add_together(gauges + GAUGE_CONTESTED, done.contested.count, done.contested.offset);
        gauge_add_together(gauges + GAUGE_CONTESTED_END, done.contested.count, ~(int64_t)done.contested_end);
        gauge_add_together(gauges + GAUGE_UNCLAIMED, done.beyond.count, done.beyond.offset);
    }
};

template <visit_site SITE, unsigned ROLE>
struct Site {
    Buffer &buffer;

    DEVICE void see(Player &self, const Visit &seen) {
        if constexpr (ROLE & SEE_COUNTED)
            if (seen.may && visit_is_sound(&buffer.memory, SITE, seen.offset))
                claim(&self.job.claims, &buffer.done, SITE, seen.offset, self.number());
    }
};

DEVICE void finish(const Player &) {}
