// Remembers what warps' requests cost. A loop mostly makes the same few again, further along in memory.
#ifndef GRIDLENS_ENGINE_CODE_WARP_MEMO_H
#define GRIDLENS_ENGINE_CODE_WARP_MEMO_H

#include "core/traffic.h"

enum { WARP_MEMO_BITS = 8 };

// Starts zeroed.
typedef struct {
    struct warp_memo_entry {
        warp_request request; // moved to a fixed place
        bool is_shared;
        traffic_sums sums;
    } entries[1 << WARP_MEMO_BITS];
} warp_memo;

// As traffic_of_request, for so many lanes, of which `may` picks the active ones. If there are none, all is 0.
traffic_sums warp_memo_count(warp_memo *memo, const site_arrangement *how, const uint64_t *addresses,
                             const uint64_t *may, uint64_t lanes, uint64_t item);

#endif
