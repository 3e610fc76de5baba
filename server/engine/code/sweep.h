// One pass over a launch on a GPU, by a kernel that is generated from the pass's slice. It goes in launches of
// a few milliseconds, so that other requests get their turn.
#ifndef GRIDLENS_ENGINE_CODE_SWEEP_H
#define GRIDLENS_ENGINE_CODE_SWEEP_H

#include "core/sweep.h"
#include "engine/code/pass.h"
#include "engine/lease.h"

typedef struct sweep sweep;

// The first member of what each kind of sweep keeps. Starts zeroed but for the first group.
struct sweep {
    inquiry *run;
    const char *observer;                  // a header in cuda/sweep/
    const bool *sites;                     // as for a pass
    const uint8_t *roles;                  // the SEE_ flags of each site
    uint64_t first, end;                   // items; a cut lowers the second
    double effort;                         // of the same pass on the CPU, beside a tally's
    bool is_stepwise;                      // on the CPU it neither leaps nor joins blocks
    bool unrolls_all;                      // on the CPU it takes a leap's reads round by round too
    bool may_walk;                         // its threads may be played in any order
    bool swaps_axes;                       // its warps are not those of the launch
    bool is_scattered;                     // neighbouring items are not neighbouring blocks
    uint32_t gauge_count, witnessed_count; // the first so many need their thread

    void (*prepare)(sweep *self); // sets its own part of `job`
    // If set, gets the sums of some items at a time, in rising order. It gives whether to go on.
    bool (*take_sums)(sweep *self, uint64_t first, uint64_t end, uint64_t *sums);
    // If set, is called when all items are done. It leaves `job` so that a repeat would change only gauges.
    void (*collect)(sweep *self);

    sweep_job job;
    lease device;
    sweep_gauge *gauges; // on the host, from `collect` on
    bool is_cut;
};

// False if the pass is left to the CPU, because the request asks for that or because it is faster there.
bool sweep_run(sweep *self);

// Flags for each site, all clear, that last for the stage.
uint8_t *sweep_choose_roles(inquiry *run);

#endif
