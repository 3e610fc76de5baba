// sweep_estimate: follows the loops of a few blocks as the pass would, and extrapolates.
#include "engine/code/leap.h"
#include "engine/code/sweep_survey.h"

#define CPU_NS_PER_STEP 0.4  // of one thread in a tally
#define LANES_OF_OVERHEAD 64 // that each step of a block costs besides

#define GPU_NS_PER_STEP 0.03      // of one thread on a full multiprocessor
#define GPU_NS_PER_LONE_STEP 10.0 // of a thread that has its multiprocessor to itself
#define GPU_STEPS_TO_BEGIN 60     // each block, unless the kernel walks

// Somewhat more than a sweep's compile takes, past which an estimate decides nothing.
#define ENOUGH_MS (SWEEP_COMPILE_MS + 100)
#define ENOUGH_MS_PER_STEP (SWEEP_COMPILE_MS_PER_STEP + 0.1)

enum {
    SURVEYED_STEPS = 1 << 14,
    FEW_STEPS = SURVEYED_STEPS / 8,
    NARROWING = 8,
    FEWEST_TO_SURVEY = 1 << 12, // threads; fewer cannot keep a GPU busy
};

// For one round of an access in a leap. The last is of one lane in each block.
enum { STEPS_TO_UNROLL = 3, STEPS_TO_FAULT = 16, STEPS_TO_SIGN = 6 };

// The steps that the CPU has taken in loops, and those of the code that they stand for.
typedef struct {
    double taken, covered;
} progress;

typedef struct {
    pass_worker base;
    const sweep *wanted;
    program_setting brief;
    double most_taken;
    uint64_t unrolled; // steps
    progress halfway;
} step_counter;

static progress progress_of(const step_counter *own) {
    return (progress){(double)(own->base.machine.played + own->unrolled), (double)own->base.machine.most_spent};
}

static void end_if_long(void *context) {
    step_counter *own = context;
    const progress now = progress_of(own);
    if (now.taken <= own->most_taken / 2)
        own->halfway = now;
    else if (now.taken > own->most_taken)
        own->brief.most_steps = 0; // which ends its loops
}

static bool stays_sound(const visit_buffer *memory, const site_visit *seen) {
    const uint64_t way = (seen->rounds - 1) * (uint64_t)seen->stride;
    for (uint32_t i = 0; i < seen->count; i++)
        if (seen->may[i] && !(visit_is_sound(memory, seen->site->access, seen->offsets[i]) &&
                              visit_is_sound(memory, seen->site->access, seen->offsets[i] + way)))
            return false;
    return true;
}

static uint64_t steps_of_leap(const step_counter *own, const site_visit *seen) {
    const visit_site site = seen->site->access;
    const unsigned role = own->wanted->roles[site.id];
    uint64_t steps = role & SEE_SIGNED ? seen->rounds * STEPS_TO_SIGN / own->base.machine.block_lanes : 0;
    if (!seen->stride || !(role & (SEE_COUNTED | SEE_SOUGHT)))
        return steps;
    if (role & SEE_SOUGHT || own->wanted->unrolls_all)
        return steps + seen->rounds * STEPS_TO_UNROLL;
    if (!stays_sound(&own->brief.buffers[site.buffer], seen))
        return steps + seen->rounds * STEPS_TO_FAULT;
    return steps + (site.kind == ACCESS_READ ? 0 : seen->rounds * STEPS_TO_UNROLL);
}

static void observe(void *context, const site_visit *seen) {
    step_counter *own = context;
    own->unrolled += site_is_access(seen->site) && seen->rounds > 1 ? steps_of_leap(own, seen) : 0;
    end_if_long(own);
}

static uint32_t span_of(const sweep *wanted, const slice *steps) {
    return wanted->is_stepwise ? 1 : pass_span(wanted->run, steps);
}

static step_counter *start_counter(const sweep *wanted, const slice *steps, uint32_t span, bool may_leap) {
    inquiry *run = wanted->run;
    step_counter *own = ARENA_NEW(&run->stage, step_counter, 1);
    *own = (step_counter){{.machine = {steps, &own->brief, observe, end_if_long, .context = own, .span = span}},
                          wanted,
                          .brief = run->setting};
    interpreter_start(&own->base.machine, &run->stage);
    if (may_leap)
        leap_start(&own->base, &run->stage, inquiry_choose_accesses(run));
    return own;
}

static progress follow(step_counter *own, uint64_t block, progress most) {
    own->brief.most_steps = (uint64_t)MIN(most.covered, (double)own->wanted->run->setting.most_steps);
    own->most_taken = most.taken;
    own->unrolled = 0;
    own->halfway = (progress){0};
    interpreter_run(&own->base.machine, block);
    return progress_of(own);
}

// The loops without their accesses, which is cheap to run and mostly leaps where they do not.
static const slice *slice_of_rounds(inquiry *run, const slice *steps) {
    bool *ends = inquiry_choose_sites(run);
    LIST_EACH(step, steps->steps)
    if (step->code == NODE_REPEAT)
        ends[step->value] = true;
    return slice_make(&run->stage, run->code, ends, false);
}

// In one block's loops, until the CPU has taken about `enough`. Long loops go on at their latest pace.
static progress count_loop_steps(step_counter *own, uint64_t block, double enough) {
    const progress start = follow(own, block, (progress){SURVEYED_STEPS, INFINITY});
    if (start.taken <= SURVEYED_STEPS || start.taken >= enough)
        return start;
    const interpreter *machine = &own->base.machine;
    const double pace = (start.taken - own->halfway.taken) / MAX(start.covered - own->halfway.covered, 1);
    const progress all = follow(
        start_counter(own->wanted, slice_of_rounds(own->wanted->run, machine->steps), machine->span, true),
        block, (progress){enough, start.covered + enough / pace});
    return (progress){MAX(start.taken + (all.covered - start.covered) * pace, all.taken),
                      MAX(start.covered, all.covered)};
}

static double ms_of_one_step(const inquiry *run, uint32_t span) {
    return (double)(span * axes_volume(run->setting.launch.block) + LANES_OF_OVERHEAD) * CPU_NS_PER_STEP / 1e6;
}

// In each of so many blocks.
static double ms_of_step(const sweep *wanted, uint32_t span, uint64_t blocks) {
    return MAX((double)blocks / span / workers_count(), 1) * ms_of_one_step(wanted->run, span) * wanted->effort;
}

static void add_steps(sweep_cost *cost, const sweep *wanted, uint32_t span, uint64_t blocks, progress each) {
    cost->cpu_ms += each.taken * ms_of_step(wanted, span, blocks);
    cost->block_steps += each.covered * (double)blocks;
    cost->most_steps = MAX(cost->most_steps, each.covered);
}

// A guard may leave all but the first blocks idle. So a block in the middle that does little does not stand for
// the earliest.
static void add_loops(sweep_cost *cost, const sweep *wanted, const slice *steps) {
    const uint32_t span = span_of(wanted, steps);
    const double enough_ms = ENOUGH_MS + ENOUGH_MS_PER_STEP * steps->steps.count;
    step_counter *own = start_counter(wanted, steps, span, !wanted->is_stepwise);
    double surveyed = 0;
    for (uint64_t blocks = wanted->end - wanted->first, earliest; blocks; blocks = earliest) {
        // The second bounds the survey's own time.
        double enough = enough_ms / MAX(ms_of_step(wanted, span, blocks), ms_of_one_step(wanted->run, span));
        const progress each = count_loop_steps(own, wanted->first + blocks / 2, enough);
        surveyed += each.taken;
        earliest = surveyed < FEW_STEPS ? blocks / NARROWING : 0;
        add_steps(cost, wanted, span, blocks - earliest, each);
    }
}

sweep_cost sweep_estimate(const sweep *wanted, const slice *steps) {
    const uint64_t blocks = wanted->end - wanted->first;
    const double threads = (double)blocks * (double)axes_volume(wanted->run->setting.launch.block),
                 straight = steps->steps.count - steps->fixed_steps;
    sweep_cost cost = {0};
    add_steps(&cost, wanted, span_of(wanted, steps), blocks, (progress){straight, straight});
    if (steps->has_loops && threads >= FEWEST_TO_SURVEY && cost.cpu_ms > 0)
        add_loops(&cost, wanted, steps);
    return cost;
}

double sweep_estimate_gpu_ms(const sweep *wanted, const sweep_cost *cost, bool is_walk, int multiprocessors) {
    const uint64_t lanes = axes_volume(wanted->run->setting.launch.block);
    const double beginnings = (double)(wanted->end - wanted->first) * GPU_STEPS_TO_BEGIN;
    const double steps = is_walk
                             ? cost->block_steps * (double)lanes
                             : (cost->block_steps + beginnings) * (double)roundup(lanes, (uint64_t)WARP_LANES);
    return SWEEP_MS +
           MAX(steps * GPU_NS_PER_STEP / multiprocessors, cost->most_steps * GPU_NS_PER_LONE_STEP) / 1e6;
}

double sweep_effort_of_single_blocks(const inquiry *run) {
    const uint32_t span = pass_span(run, &(slice){0});
    return span * ms_of_one_step(run, 1) / ms_of_one_step(run, span);
}
