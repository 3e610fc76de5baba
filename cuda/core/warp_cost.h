// What one warp's request costs: 32-byte sectors in global memory, and wavefronts in shared memory.
#ifndef GRIDLENS_CORE_WARP_COST_H
#define GRIDLENS_CORE_WARP_COST_H

#include "core/layout.h"

typedef struct {
    uint64_t offsets[WARP_LANES];
    uint32_t active; // a bit a lane; not 0
    unsigned width;  // a logarithm of bytes
} warp_request;

typedef struct {
    uint32_t actual, ideal; // the second is for the same bytes in the best order
} warp_cost;

enum { SECTOR_BITS = 5, WORD_BITS = 2, BANKS = 32, WAVEFRONT_BITS = 7 };

// The different units of so many bits that these lanes touch, in rising order. Lanes are mostly in order
// already.
CORE unsigned warp_list_units(const warp_request *asked, uint32_t lanes, unsigned bits, uint64_t *units) {
    unsigned count = 0;
    for (; lanes; lanes &= lanes - 1) {
        uint64_t unit = asked->offsets[bits_trailing_zeros(lanes)] >> bits;
        unsigned at = count;
        while (at > 0 && units[at - 1] > unit)
            at--;
        if (at > 0 && units[at - 1] == unit)
            continue;
        for (unsigned moved = count++; moved > at; moved--)
            units[moved] = units[moved - 1];
        units[at] = unit;
    }
    return count;
}

CORE warp_cost warp_cost_global(const warp_request *asked) {
    uint64_t items[WARP_LANES];
    unsigned count = warp_list_units(asked, asked->active, asked->width, items),
             shift = SECTOR_BITS - asked->width, sectors = 1;
    for (unsigned i = 1; i < count; i++)
        sectors += items[i] >> shift != items[i - 1] >> shift;
    warp_cost cost = {sectors, ((count - 1) >> shift) + 1};
    return cost;
}

// Whether each of these lanes reads the same as its neighbour at that distance, where both are active.
CORE bool warp_is_paired(const warp_request *asked, uint32_t lanes, unsigned distance) {
    for (uint32_t left = lanes; left; left &= left - 1) {
        unsigned lane = (unsigned)bits_trailing_zeros(left), other = lane ^ distance;
        if (lanes >> other & 1 && asked->offsets[lane] != asked->offsets[other])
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

// Wide accesses are served by half or quarter warps, of which two go together if their lanes share in pairs.
CORE warp_cost warp_cost_shared(const warp_request *asked) {
    unsigned part = (unsigned)number_min(WARP_LANES, 1U << (WAVEFRONT_BITS - asked->width));
    warp_cost sum = {0, 0};
    for (uint32_t left = asked->active, lanes = 0; left; left ^= lanes) {
        unsigned first = (unsigned)bits_trailing_zeros(left) & ~(part - 1);
        uint32_t both = left & (uint32_t)bits_mask((first | part) + part);
        bool go_together =
            part < WARP_LANES && (warp_is_paired(asked, both, 1) || warp_is_paired(asked, both, 2));
        lanes = go_together ? both : left & (uint32_t)bits_mask(first + part);
        warp_cost more = warp_cost_together(asked, lanes);
        sum.actual += more.actual;
        sum.ideal += more.ideal;
    }
    return sum;
}

#endif
