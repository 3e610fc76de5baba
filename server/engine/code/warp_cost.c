#include "engine/code/warp_cost.h"

#include "base/macros.h"

enum { SECTOR_BITS = 5, WORD_BITS = 2, BANKS = 32, WAVEFRONT_BITS = 7 };

// The different units of so many bits that these lanes touch, in rising order. Lanes are mostly in order
// already.
static unsigned list_units(const warp_request *request, uint32_t lanes, unsigned bits, uint64_t *units) {
    unsigned count = 0;
    for (; lanes; lanes &= lanes - 1) {
        uint64_t unit = request->offsets[bits_trailing_zeros(lanes)] >> bits;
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

warp_cost warp_cost_global(const warp_request *request) {
    uint64_t items[WARP_LANES];
    unsigned count = list_units(request, request->active, request->width, items),
             shift = SECTOR_BITS - request->width, sectors = 1;
    for (unsigned i = 1; i < count; i++)
        sectors += items[i] >> shift != items[i - 1] >> shift;
    return (warp_cost){sectors, ((count - 1) >> shift) + 1};
}

// Whether each of these lanes reads the same as its neighbour at that distance, where both are active.
static bool are_paired(const warp_request *request, uint32_t lanes, unsigned distance) {
    for (uint32_t left = lanes; left; left &= left - 1) {
        unsigned lane = (unsigned)bits_trailing_zeros(left), other = lane ^ distance;
        if (lanes >> other & 1 && request->offsets[lane] != request->offsets[other])
            return false;
    }
    return true;
}

static warp_cost cost_together(const warp_request *request, uint32_t lanes) {
    uint64_t items[WARP_LANES];
    unsigned bits = MAX(request->width, WORD_BITS), groups = BANKS >> (bits - WORD_BITS);
    unsigned count = list_units(request, lanes, bits, items);
    uint8_t in_bank[BANKS] = {0};
    uint32_t most = 0;
    for (unsigned i = 0; i < count; i++) {
        uint32_t here = ++in_bank[items[i] & (groups - 1)];
        most = MAX(most, here);
    }
    return (warp_cost){most, howmany(count, groups)};
}

// Wide accesses are served by half or quarter warps, of which two go together if their lanes share in pairs.
warp_cost warp_cost_shared(const warp_request *request) {
    unsigned part = MIN(WARP_LANES, 1U << (WAVEFRONT_BITS - request->width));
    if (part == WARP_LANES)
        return cost_together(request, request->active);
    warp_cost sum = {0, 0};
    for (unsigned first = 0; first < WARP_LANES; first += 2 * part) {
        uint32_t both = request->active & (uint32_t)bits_mask(2 * part) << first;
        uint32_t low = are_paired(request, both, 1) || are_paired(request, both, 2)
                           ? both
                           : both & (uint32_t)bits_mask(first + part);
        warp_cost halves[] = {cost_together(request, low), cost_together(request, both ^ low)};
        sum = (warp_cost){sum.actual + halves[0].actual + halves[1].actual,
                          sum.ideal + halves[0].ideal + halves[1].ideal};
    }
    return sum;
}
