#include "engine/code/warp_memo.h"

#include "core/visit.h"

enum { FEW_LANES = 4 }; // which are counted sooner than found

// Moving a request by whole sectors changes nothing in global memory. In shared memory, moving it by whole
// words only renames its banks.
CORE uint64_t start_of(const site_arrangement *how, uint64_t address) {
    return address & ~bits_mask(how->is_shared ? (unsigned)number_max(how->width, WORD_BITS) : SECTOR_BITS);
}

CORE bool holds(const struct warp_memo_entry *known, const warp_request *asked, bool is_shared) {
    uint64_t differences = 0;
    for (unsigned lane = 0; lane < WARP_LANES; lane++)
        differences |= known->request.offsets[lane] ^ asked->offsets[lane];
    return !differences && known->request.active == asked->active && known->request.width == asked->width &&
           known->request.manner == asked->manner && known->is_shared == is_shared;
}

CORE_CLONED_WIDE traffic_sums warp_memo_count(warp_memo *memo, const site_arrangement *how,
                                              const uint64_t *addresses, const uint64_t *may, uint64_t lanes,
                                              uint64_t item) {
    uint64_t active = 0, hash = 0;
    for (uint64_t lane = 0; lane < lanes; lane++)
        active |= may[lane] << lane;
    if (!active)
        return (traffic_sums){0};
    warp_request asked;
    asked.active = (uint32_t)active;
    asked.width = how->width;
    asked.manner = how->manner;
    // The margin keeps lanes that lie before the first in their order.
    const uint64_t start = start_of(how, addresses[bits_trailing_zeros(active)]) - (1ULL << 62);
    for (uint64_t lane = 0; lane < lanes; lane++) {
        asked.offsets[lane] = (addresses[lane] - start) & (0 - may[lane]);
        hash += asked.offsets[lane] << lane % 8;
    }
    if (lanes <= FEW_LANES)
        return traffic_of_request(&asked, how->is_shared, item);
    memset(asked.offsets + lanes, 0, (WARP_LANES - lanes) * sizeof *asked.offsets);
    hash = visit_mix(hash, active << 8 | how->width << 4 | how->manner << 1 | how->is_shared);
    struct warp_memo_entry *known = &memo->entries[hash >> (64 - WARP_MEMO_BITS)];
    if (!holds(known, &asked, how->is_shared))
        *known = (struct warp_memo_entry){asked, how->is_shared, traffic_of_request(&asked, how->is_shared, 0)};
    traffic_sums sums = known->sums;
    sums.best_rank ^= traffic_item_of(0) ^ traffic_item_of(item);
    return sums;
}
