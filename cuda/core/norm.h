// The arithmetic of a norm, and the one order of additions that both backends follow.
//
// A row is cut into leaves of NORM_LEAF values. In a leaf, value i goes to lane i % norm_lanes(row length);
// each lane adds its values in order, and lane l then takes in lane l + step for step = lanes / 2, ..., 1. The
// leaves of a long row are combined in the same way over NORM_LEAF_LANES lanes.
//
// Doubles are summed with compensation, so the only errors are one rounding in each square, one in the total
// and one in the root: at most 1.5 ulp. A leaf whose sum leaves the safe range is summed again, scaled by a
// power of two. Floats are summed as plain doubles, which cannot overflow, underflow or lose a float's ulp.
#ifndef GRIDLENS_CORE_NORM_H
#define GRIDLENS_CORE_NORM_H

#include "core/matrix.h"

#include <math.h>

enum { NORM_LEAF = 4096, NORM_MOST_LANES = 32, NORM_LANE_VALUES = 24, NORM_LEAF_LANES = 256 };

typedef enum { NORM_ONE, NORM_TWO, NORM_MAX } norm_order;

typedef struct {
    norm_order order;
    bool single; // values and results are floats
} norm_kind;

typedef struct {
    matrix values;
    norm_kind kind;
} norm_job;

typedef struct {
    double high, low;
} norm_sum;

// The sum of values that were each multiplied by norm_scale(range).
typedef struct {
    norm_sum sum;
    int range; // -1 for tiny values, 0 for ordinary ones, 1 for huge ones
} norm_part;

// Enough lanes that none gets more than NORM_LANE_VALUES values, and that rows whose length has a large power
// of two in it do not crowd onto a few shared-memory banks.
CORE uint32_t norm_lanes(uint64_t columns) {
    uint32_t lanes = 1;
    while (lanes < NORM_MOST_LANES && (columns > (uint64_t)lanes * NORM_LANE_VALUES ||
                                       (lanes < 8 && columns > 0 && columns % (8ULL * lanes) == 0)))
        lanes *= 2;
    return lanes;
}

CORE uint64_t norm_leaves(uint64_t columns) {
    return columns <= NORM_LEAF ? 1 : (columns + NORM_LEAF - 1) / NORM_LEAF;
}

CORE uint32_t norm_leaf_length(uint64_t columns, uint64_t leaf) {
    uint64_t rest = columns - leaf * NORM_LEAF;
    return rest < NORM_LEAF ? (uint32_t)rest : (uint32_t)NORM_LEAF;
}

// Of one result.
CORE uint32_t norm_bytes(norm_kind kind) {
    return kind.single ? 4 : 8;
}

CORE bool norm_is_compensated(norm_kind kind) {
    return !kind.single && kind.order != NORM_MAX;
}

CORE norm_sum norm_add_term(norm_kind kind, norm_sum sum, double term) {
    if (kind.order == NORM_MAX) {
        // Without their signs, doubles order as their bits do, with NaN above all.
        sum.high = (int64_t)bits_of_double(term) > (int64_t)bits_of_double(sum.high) ? term : sum.high;
        return sum;
    }
    double total = sum.high + term;
    if (!kind.single) {
        double taken = total - sum.high;
        sum.low += (sum.high - (total - taken)) + (term - taken);
    }
    sum.high = total;
    return sum;
}

CORE norm_sum norm_add(norm_kind kind, norm_sum sum, double value) {
    double size = bits_to_double(bits_of_double(value) & ~DOUBLE_SIGN);
    return norm_add_term(kind, sum, kind.order == NORM_TWO ? value * value : size);
}

// Gives the same bits whichever sum comes first.
CORE norm_sum norm_merge(norm_kind kind, norm_sum sum, norm_sum other) {
    if (norm_is_compensated(kind))
        sum.low += other.low;
    return norm_add_term(kind, sum, other.high);
}

// The range in which a leaf must be summed, given its unscaled sum.
CORE int norm_range(norm_kind kind, norm_sum sum) {
    if (!norm_is_compensated(kind))
        return 0;
    return sum.high > 0x1p900 ? 1 : sum.high < 0x1p-900 ? -1 : 0;
}

CORE double norm_scale(int range) {
    return range > 0 ? 0x1p-600 : range < 0 ? 0x1p600 : 1;
}

CORE norm_part norm_part_empty(void) {
    norm_part part = {{0, 0}, -1};
    return part;
}

CORE norm_part norm_part_raise(norm_kind kind, norm_part part, int range) {
    double again = kind.order == NORM_TWO ? norm_scale(1) : 1;
    for (; part.range < range; part.range++) {
        part.sum.high = part.sum.high * norm_scale(1) * again;
        part.sum.low = part.sum.low * norm_scale(1) * again;
    }
    return part;
}

CORE norm_part norm_part_merge(norm_kind kind, norm_part part, norm_part other) {
    part = norm_part_raise(kind, part, other.range);
    part.sum = norm_merge(kind, part.sum, norm_part_raise(kind, other, part.range).sum);
    return part;
}

// Stores the norm as element `at` of an array of floats or doubles.
CORE void norm_finish(norm_kind kind, norm_part part, void *norms, uint64_t at) {
    double total = part.sum.high;
    if (norm_is_compensated(kind))
        total += total < bits_to_double(DOUBLE_INFINITY) ? part.sum.low : 0;
    double norm = kind.order == NORM_TWO ? sqrt(total) : total;
    if (norm_is_compensated(kind))
        norm *= norm_scale(-part.range);
    // Processors differ in the NaN that they make, so every one becomes the same.
    if (kind.single)
        ((uint32_t *)norms)[at] = norm != norm ? 0x7FC00000 : bits_of_float((float)norm);
    else
        ((uint64_t *)norms)[at] = norm != norm ? DOUBLE_NAN : bits_of_double(norm);
}

#endif
