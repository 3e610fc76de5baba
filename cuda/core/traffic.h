// Counts one warp's request of memory, as it is or rearranged.
#ifndef GRIDLENS_CORE_TRAFFIC_H
#define GRIDLENS_CORE_TRAFFIC_H

#include "core/warp_cost.h"

// How a site's offsets become addresses.
typedef struct {
    bool is_counted, is_shared;
    unsigned width, scale; // logarithms of bytes; a formula's index is scaled to its elements
    lane_manner manner;

    // At most one of these is set.
    uint64_t row_bytes, padding; // each row is made longer
    uint64_t struct_bytes;       // the member gets an array of its own
    bool swaps_axes;             // warps run along the block's y
} site_arrangement;

enum { TRAFFIC_MAY_NOT_HAPPEN = 1, TRAFFIC_LACKS_LANES = 2 };

// Starts zeroed.
typedef struct {
    uint64_t requests, actual, ideal;
    uint64_t doubts;    // those flags, of any request
    uint64_t best_rank; // of its requests
} traffic_sums;

enum { TRAFFIC_ITEM_BITS = 56 };

CORE uint64_t traffic_address(const site_arrangement *how, uint64_t offset) {
    offset <<= how->scale;
    if (how->row_bytes)
        return offset + offset / how->row_bytes * how->padding;
    return how->struct_bytes ? offset / how->struct_bytes << how->width : offset;
}

CORE uint32_t traffic_swap_axes(uint32_t slot, axes size) {
    const axes turned = {size.y, size.x, size.z}, at = axes_unflatten(slot, turned), back = {at.y, at.x, at.z};
    return (uint32_t)axes_flatten(back, size);
}

// A sample's items step around the grid.
CORE uint64_t traffic_block_of(uint64_t item, uint64_t stride, uint64_t blocks) {
    return stride == 1 ? item : (uint64_t)((uint128)item * stride % blocks);
}

// Of the item that a rank came from.
CORE uint64_t traffic_item_of(uint64_t rank) {
    return ~rank & bits_mask(TRAFFIC_ITEM_BITS);
}

// Fuller requests rank higher, and then earlier ones.
CORE traffic_sums traffic_of_request(const warp_request *asked, bool is_shared, uint64_t item) {
    warp_cost cost = is_shared ? warp_cost_shared(asked) : warp_cost_global(asked);
    traffic_sums sums = {1, cost.actual, cost.ideal, ~asked->active ? (uint64_t)TRAFFIC_LACKS_LANES : 0,
                         (uint64_t)bits_count(asked->active) << TRAFFIC_ITEM_BITS | traffic_item_of(item)};
    return sums;
}

#endif
