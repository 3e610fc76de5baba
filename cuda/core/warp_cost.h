// What one warp's request costs: 32-byte sectors in global memory, and wavefronts in shared memory.
#ifndef GRIDLENS_CORE_WARP_COST_H
#define GRIDLENS_CORE_WARP_COST_H

#include "core/layout.h"

// What becomes of lanes that have one address.
typedef enum {
    LANES_SHARE, // a load serves them together
    LANES_MERGE, // a store, or an atomic that combines them
    LANES_QUEUE, // any other atomic takes them one by one
} lane_manner;

typedef struct {
    uint64_t offsets[WARP_LANES];
    uint32_t active; // a bit a lane; not 0
    unsigned width;  // a logarithm of bytes
    lane_manner manner;

} warp_request;

typedef struct {
    uint32_t actual, ideal; // the second is for the same bytes in the best order
} warp_cost;

enum { SECTOR_BITS = 5, WORD_BITS = 2, BANKS = 32, WAVEFRONT_BITS = 7 };

// The different units of so many bits that these lanes touch, in rising order. Lanes are mostly in order
// already. Where they queue, a unit comes once for each.
CORE unsigned warp_list_units(const warp_request *asked, uint32_t lanes, unsigned bits, uint64_t *units) {
    unsigned count = 0;
    for (; lanes; lanes &= lanes - 1) {
        uint64_t unit = asked->offsets[bits_trailing_zeros(lanes)] >> bits;
        unsigned at = count;
        while (at > 0 && units[at - 1] > unit)
            at--;
        if (at > 0 && units[at - 1] == unit && asked->manner != LANES_QUEUE)
            continue;
        for (unsigned moved = count++; moved > at; moved--)
            units[moved] = units[moved - 1];
        units[at] = unit;
    }
    return count;
}

// A sector is visited again for each lane that waits for another.
CORE warp_cost warp_cost_global(const warp_request *asked) {
    uint64_t items[WARP_LANES];
    unsigned count = warp_list_units(asked, asked->active, asked->width, items),
             shift = SECTOR_BITS - asked->width;
    warp_cost cost = {1, ((count - 1) >> shift) + 1};
    for (unsigned i = 1, turn = 1, turns = 1; i < count; i++) {
        turn = items[i] == items[i - 1] ? turn + 1 : 1;
        turns = items[i] >> shift == items[i - 1] >> shift ? turns : 0;
        cost.actual += turn > turns;
        turns += turn > turns;
    }
    return cost;
}

// Whether each lane reads the same as its neighbour at that distance, where both are active.
CORE bool warp_is_paired(const warp_request *asked, unsigned distance) {
    for (uint32_t left = asked->active; left; left &= left - 1) {
        unsigned lane = (unsigned)bits_trailing_zeros(left), other = lane ^ distance;
        if (asked->active >> other & 1 && asked->offsets[lane] != asked->offsets[other])
            return false;
    }
    return true;
}

CORE warp_cost warp_cost_together(const warp_request *asked, uint32_t lanes) {
    uint64_t items[WARP_LANES];
    unsigned bits = (unsigned)number_max(asked->width, WORD_BITS), groups = BANKS >> (bits - WORD_BITS);
    unsigned count = warp_list_units(asked, lanes, bits, items);
    uint8_t in_bank[BANKS] = {0};
    uint32_t most = 0;
    for (unsigned i = 0; i < count; i++) {
        uint32_t here = ++in_bank[items[i] & (groups - 1)];
        most = here > most ? here : most;
    }
    warp_cost cost = {most, (count + groups - 1) / groups};
    return cost;
}

// Wide accesses are served by half or quarter warps. Twice as many lanes load together if the whole warp shares
// its addresses in pairs.
CORE warp_cost warp_cost_shared(const warp_request *asked) {
    unsigned part = (unsigned)number_min(WARP_LANES, 1U << (WAVEFRONT_BITS - asked->width));
    if (part < WARP_LANES && asked->manner == LANES_SHARE &&
        (warp_is_paired(asked, 1) || warp_is_paired(asked, 2)))
        part *= 2;
    warp_cost sum = {0, 0};
    for (unsigned first = 0; first < WARP_LANES; first += part) {
        warp_cost more = warp_cost_together(asked, asked->active & (uint32_t)bits_mask(part) << first);
        sum.actual += more.actual;
        sum.ideal += more.ideal;
    }
    return sum;
}

#endif
