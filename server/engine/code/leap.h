// Leaps over the rounds of a loop in which every thread takes the same path, and each value moves by the same
// amount from round to round. One round then stands for them all, and its visits say for how many.
#ifndef GRIDLENS_ENGINE_CODE_LEAP_H
#define GRIDLENS_ENGINE_CODE_LEAP_H

#include "engine/code/pass.h"

// Makes a worker's interpreter leap over the loops that reach only these sites.
void leap_start(pass_worker *worker, arena *memory, const bool *leapable);

// Whether the blocks that the worker runs from now on may leap.
void leap_allow(pass_worker *worker, bool is_allowed);

// Shows the rounds that a visit stands for to an observer, one by one. Their epochs are all the first's.
void leap_unroll(pass_worker *worker, const site_visit *seen, visit_observer *observe);

// For an observer to which a repeated visit is no news: gives whether this one is a leap's, and if so unrolls
// it unless it stays where the round before the leap was.
static inline bool leap_unroll_news(pass_worker *worker, const site_visit *seen, visit_observer *observe) {
    if (seen->rounds > 1 && seen->stride)
        leap_unroll(worker, seen, observe);
    return seen->rounds > 1;
}

#endif
