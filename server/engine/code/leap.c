// A leap takes three rounds. The first guesses each variable's slope: how far it moves in a round. The second
// carries the slopes through every step, which proves the guess and finds for how many more rounds no
// comparison turns and no value wraps. The third stands for all of those.
#include "engine/code/leap.h"

#define STEEPEST (1LL << 40)

enum {
    LONGEST_LEAP = 4096, // an observer may unroll it before the next breath
    WORTHWHILE_LEAP = 6,
    LONGEST_WAIT = 4096,
    LONGEST_INNER_LOOP = 40, // a longer one gains more by a leap of its own
};

// A loop that failed to leap waits twice as many rounds as before until it tries again.
typedef struct {
    uint32_t wait, last_wait;
    uint32_t rounds; // since it began
} loop_habit;

typedef struct leaper {
    interpreter *machine;
    const bool *leapable;
    loop_habit *habits;        // by the site of each loop
    int64_t *slopes, *guesses; // of each register
    uint64_t *offsets;         // for an unrolled visit

    enum { LEAP_GUESS, LEAP_PROVE, LEAP_TAKE } phase;
    const slice_step *repeat, *assignments; // the end of the loop that is followed, or NULL
    const slice_step *unconfined;           // the step before, if its result moves
    uint64_t room;                          // rounds after the proving one that are like it
    uint64_t spent_before;
} leaper;

static void stop(leaper *own, bool was_worthwhile) {
    loop_habit *habit = &own->habits[own->repeat->value];
    habit->wait = habit->last_wait = was_worthwhile ? 0 : MIN(2 * habit->last_wait + 3, LONGEST_WAIT);
    own->repeat = NULL;
    own->machine->trace = NULL;
    own->machine->weight = 1;
}

// Whether `a` is `b` and the same more in every lane.
CORE_CLONED_WIDE static bool differ_evenly(const uint64_t *a, const uint64_t *b, uint32_t count, uint64_t by) {
    uint64_t uneven = 0;
    for (uint32_t i = 0; i < count; i++)
        uneven |= a[i] - b[i] - by;
    return !uneven;
}

static uint32_t lanes_to_read(const interpreter *machine, uint32_t a, uint32_t b) {
    return interpreter_is_spread(machine, a) || interpreter_is_spread(machine, b) ? machine->lanes : 1;
}

static bool moves_evenly(interpreter *machine, uint32_t from, uint32_t to, uint64_t by) {
    uint32_t count = lanes_to_read(machine, from, to);
    return differ_evenly(interpreter_lanes(machine, to, count), interpreter_lanes(machine, from, count), count,
                         by);
}

// By its values, since a register's shape can change from round to round.
static bool is_common(interpreter *machine, uint32_t reg) {
    return !interpreter_is_spread(machine, reg) ||
           moves_evenly(machine, 0, reg, interpreter_read(machine, reg, 0));
}

CORE_CLONED_WIDE static uint64_t least_of(const uint64_t *lanes, uint32_t count, uint64_t flip, uint64_t mask) {
    uint64_t least = mask;
    for (uint32_t i = 0; i < count; i++)
        least = MIN(least, (lanes[i] ^ flip) & mask);
    return least;
}

static void leave_room(leaper *own, uint64_t distance, int64_t slope) {
    uint64_t pace = (uint64_t)(slope < 0 ? -slope : slope);
    if (distance < own->room * pace)
        own->room = distance / pace;
}

// Keeps a register's highest bit from changing, so that it wraps neither as a signed nor as an unsigned number.
static void confine(leaper *own, uint32_t reg, unsigned bits) {
    int64_t slope = own->slopes[reg];
    uint32_t count = lanes_to_read(own->machine, reg, reg);
    if (slope && own->phase == LEAP_PROVE)
        leave_room(own,
                   least_of(interpreter_lanes(own->machine, reg, count), count, slope > 0 ? ~0ULL : 0,
                            bits_mask(bits) >> 1),
                   slope);
}

// How far `rising` can rise in every lane without meeting `other` or leaving it.
CORE_CLONED_WIDE static uint64_t least_gap(const uint64_t *rising, const uint64_t *other, uint32_t count,
                                           uint64_t sign) {
    uint64_t least = UINT64_MAX;
    for (uint32_t i = 0; i < count; i++) {
        uint64_t a = rising[i] ^ sign, b = other[i] ^ sign;
        least = MIN(least, a > b ? UINT64_MAX : b - a);
    }
    return least - (least > 0);
}

static void keep_comparison(leaper *own, const slice_step *step) {
    interpreter *machine = own->machine;
    confine(own, step->in[0], step->bits);
    confine(own, step->in[1], step->bits);
    int64_t closing = own->slopes[step->in[0]] - own->slopes[step->in[1]];
    uint32_t rising = step->in[closing < 0], other = step->in[closing >= 0];
    uint32_t count = lanes_to_read(machine, rising, other);
    if (closing && own->phase == LEAP_PROVE)
        leave_room(own,
                   least_gap(interpreter_lanes(machine, rising, count),
                             interpreter_lanes(machine, other, count), count,
                             step->code >= OP_LT_S ? 1ULL << (step->bits - 1) : 0),
                   closing);
}

static bool has_none(leaper *own, uint32_t reg, uint64_t bits) {
    uint32_t count = lanes_to_read(own->machine, reg, reg);
    return least_of(interpreter_lanes(own->machine, reg, count), count, ~0ULL, bits) == bits;
}

// Whether an OR joins the halves of a word, as that of a site's epochs does, and so is a sum.
static bool joins_halves(leaper *own, uint32_t high, uint32_t low) {
    if ((uint32_t)own->slopes[high] || !has_none(own, high, UINT32_MAX) || !has_none(own, low, ~0ULL << 32))
        return false;
    confine(own, low, 32);
    return true;
}

// Gives the slope of a step of which some operand moves, or false if the result does not move evenly.
static bool find_slope(leaper *own, const slice_step *step, uint64_t *slope) {
    interpreter *machine = own->machine;
    const uint32_t *in = step->in, factor = in[own->slopes[in[0]] != 0];
    const uint64_t a = (uint64_t)own->slopes[in[0]], b = (uint64_t)own->slopes[in[1]],
                   c = (uint64_t)own->slopes[in[2]];
    switch (step->code) {
    case OP_EQ ... OP_GE_S:
        keep_comparison(own, step);
        return true;
    case OP_SUB:
        *slope = a - b;
        return true;
    case OP_OR:
        *slope = a + b;
        return joins_halves(own, in[0], in[1]) || joins_halves(own, in[1], in[0]);
    case OP_MUL:
    case OP_SHL:
        *slope = operation_apply(step->code, step->bits, a | b, interpreter_read(machine, factor, 0), 0);
        return !(b && (a || step->code == OP_SHL)) && is_common(machine, factor);
    case OP_SELECT:
        *slope = interpreter_read(machine, in[0], 0) ? b : c;
        return !a && (b == c || is_common(machine, in[0]));
    case OP_ADD:
    case OP_NARROW:
    case OP_WIDEN_U:
    case OP_WIDEN_S:
    case NODE_COPY:
        *slope = a + b;
        return true;
    default:
        return false;
    }
}

static bool follow_site(leaper *own, const slice_step *step) {
    interpreter *machine = own->machine;
    const uint32_t may = step->in[SITE_MAY];
    machine->visit_stride = own->slopes[step->in[SITE_OFFSET]];
    machine->visit_epoch_stride = own->slopes[step->in[SITE_EPOCHS]];
    return !own->slopes[may] && !own->slopes[step->in[SITE_SURE]] &&
           (own->leapable[step->value] || (!interpreter_read(machine, may, 0) && is_common(machine, may)));
}

static bool follow_step(leaper *own, const slice_step *step) {
    const uint32_t *in = step->in;
    switch (step->code) {
    case NODE_SITE:
        return follow_site(own, step);
    case NODE_STORE:
        return false;
    case NODE_LOOP:
    case NODE_REPEAT:
        return !own->slopes[in[0]];
    default:
        break;
    }
    if (step >= own->assignments)
        return own->slopes[in[0]] == own->slopes[step->out] &&
               moves_evenly(own->machine, step->out, in[0], (uint64_t)own->slopes[step->out]);
    uint64_t slope = 0;
    if ((own->slopes[in[0]] | own->slopes[in[1]] | own->slopes[in[2]]) && !find_slope(own, step, &slope))
        return false;
    if (slope && step->code != NODE_COPY && step->code != OP_SELECT) {
        slope = operation_apply(OP_WIDEN_S, step->bits, slope & bits_mask(step->bits), 0, 0);
        own->unconfined = step;
    }
    own->slopes[step->out] = (int64_t)slope;
    return slope + STEEPEST <= 2 * STEEPEST;
}

static void follow(void *context, const slice_step *step) {
    leaper *own = ((pass_worker *)context)->leaps;
    const interpreter *machine = own->machine;
    if (own->phase == LEAP_GUESS) {
        if (step >= own->assignments && step < own->repeat)
            own->guesses[step->out] =
                (int64_t)(interpreter_read(machine, step->in[0], 0) - interpreter_read(machine, step->out, 0));
        return;
    }
    if (own->unconfined)
        confine(own, own->unconfined->out, own->unconfined->bits);
    own->unconfined = NULL;
    if (!follow_step(own, step) || own->room < 2)
        stop(own, false);
}

static void begin_guess(leaper *own, const slice_step *repeat) {
    own->phase = LEAP_GUESS;
    own->repeat = own->assignments = repeat;
    while (own->assignments[-1].is_assignment)
        own->assignments--;
    own->machine->trace = follow;
}

static bool begin_proof(leaper *own) {
    memset(own->slopes, 0, own->machine->steps->registers * sizeof *own->slopes);
    for (const slice_step *step = own->assignments; step < own->repeat; step++) {
        int64_t guess = own->slopes[step->out] = own->guesses[step->out];
        if (guess < -STEEPEST || guess > STEEPEST)
            return false;
    }
    own->phase = LEAP_PROVE;
    own->room = LONGEST_LEAP;
    own->unconfined = NULL;
    own->spent_before = own->machine->most_spent;
    return true;
}

// No thread may run out of steps within the leap.
static bool begin_leap(leaper *own) {
    interpreter *machine = own->machine;
    uint64_t most = machine->setting->most_steps;
    leave_room(own, most - MIN(machine->most_spent, most), (int64_t)(machine->most_spent - own->spent_before));
    own->phase = LEAP_TAKE;
    machine->weight = own->room;
    return own->room >= 2;
}

static void land(leaper *own) {
    for (const slice_step *step = own->assignments; step < own->repeat; step++)
        interpreter_add(own->machine, step->out, (own->room - 1) * (uint64_t)own->slopes[step->out]);
    stop(own, own->room >= WORTHWHILE_LEAP);
}

static void end_round(void *context, const slice_step *repeat, bool goes_on) {
    leaper *own = ((pass_worker *)context)->leaps;
    loop_habit *habit = &own->habits[repeat->value];
    habit->rounds = goes_on ? habit->rounds + 1 : 0;
    if (own->repeat && own->repeat != repeat && habit->rounds > LONGEST_INNER_LOOP)
        stop(own, false);
    if (!own->repeat) {
        if (habit->wait)
            habit->wait--;
        else if (goes_on)
            begin_guess(own, repeat);
    } else if (own->repeat == repeat) {
        if (own->phase == LEAP_TAKE)
            land(own);
        else if (!goes_on || !(own->phase == LEAP_GUESS ? begin_proof(own) : begin_leap(own)))
            stop(own, false);
    }
}

void leap_start(pass_worker *worker, arena *memory, const bool *leapable) {
    interpreter *machine = &worker->machine;
    worker->leaps = ARENA_NEW(memory, leaper, 1);
    *worker->leaps = (leaper){machine,
                              leapable,
                              ARENA_NEW(memory, loop_habit, machine->steps->code->sites.count),
                              ARENA_NEW(memory, int64_t, machine->steps->registers),
                              ARENA_NEW(memory, int64_t, machine->steps->registers),
                              .offsets = ARENA_NEW(memory, uint64_t, machine->lanes)};
    leap_allow(worker, true);
}

void leap_allow(pass_worker *worker, bool is_allowed) {
    worker->machine.end_round = is_allowed && worker->leaps ? end_round : NULL;
}

CORE_CLONED_WIDE static void shift(uint64_t *restrict to, const uint64_t *restrict from, uint32_t count,
                                   uint64_t by) {
    for (uint32_t i = 0; i < count; i++)
        to[i] = from[i] + by;
}

void leap_unroll(pass_worker *worker, const site_visit *seen, visit_observer *observe) {
    site_visit one = *seen;
    one.offsets = worker->leaps->offsets;
    one.rounds = 1;
    worker->machine.breathe(worker);
    for (uint64_t round = 0; round < seen->rounds; round++) {
        shift(worker->leaps->offsets, seen->offsets, seen->count, round * (uint64_t)seen->stride);
        observe(worker, &one);
    }
}
