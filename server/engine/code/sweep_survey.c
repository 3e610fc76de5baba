#include "engine/code/sweep_survey.h"

#include "engine/code/leap.h"

#define CPU_NS_PER_STEP 0.4  // of one thread in a tally
#define LANES_OF_OVERHEAD 64 // that each step of a block costs besides

enum {
    SURVEYED_STEPS = 1 << 14,
    STEPS_TO_UNROLL = 3,        // of one round of a write in a leap
    FEWEST_TO_SURVEY = 1 << 12, // threads; fewer cannot keep a GPU busy
    FEWEST_TO_ORDER = 1 << 22,  // threads; for fewer, one kernel serves every launch
    MOST_WALKED_SITES = 12,     // each holds four registers
};

typedef struct {
    interpreter machine;
    const program_site *guide;
    uint32_t slots[4]; // the first thread, and its neighbour along each axis
    uint64_t offsets[4];
} surveyor;

static void ignore(void *context, const site_visit *seen) {
    (void)context;
    (void)seen;
}

typedef struct {
    pass_worker base;
    program_setting brief;
    uint64_t unrolled; // steps
} step_counter;

static void end_if_long(void *context) {
    step_counter *own = context;
    if (own->base.machine.played + own->unrolled > SURVEYED_STEPS)
        own->brief.most_steps = 0; // which ends its loops
}

static void count_unrolled(void *context, const site_visit *seen) {
    if (seen->rounds > 1 && seen->stride && seen->site->access.kind != ACCESS_READ)
        ((step_counter *)context)->unrolled += seen->rounds * STEPS_TO_UNROLL;
    end_if_long(context);
}

// Those that the CPU takes in the loops of a block in the middle, as far as is worth knowing.
static uint64_t count_loop_steps(const sweep *wanted, const slice *steps) {
    inquiry *run = wanted->run;
    step_counter own = {{.machine = {steps, &own.brief, count_unrolled, end_if_long, .context = &own}},
                        .brief = run->setting};
    interpreter_start(&own.base.machine, &run->stage);
    if (!wanted->is_stepwise)
        leap_start(&own.base, &run->stage, inquiry_choose_accesses(run));
    interpreter_run(&own.base.machine, (wanted->first + wanted->end) / 2);
    return own.base.machine.played + own.unrolled;
}

double sweep_estimate_cpu_ms(const sweep *wanted, const slice *steps) {
    const inquiry *run = wanted->run;
    double blocks = (double)(wanted->end - wanted->first),
           lanes = (double)axes_volume(run->setting.launch.block),
           span = wanted->is_stepwise ? 1 : pass_span(run, steps);
    uint64_t each = steps->steps.count - steps->fixed_steps;
    if (steps->has_loops && blocks * lanes >= FEWEST_TO_SURVEY)
        each += count_loop_steps(wanted, steps);
    return blocks * (lanes + LANES_OF_OVERHEAD / span) * (double)each * wanted->effort * CPU_NS_PER_STEP / 1e6 /
           workers_count();
}

// Idle threads have offsets too, which an observer would not be shown.
static void note_offsets(void *context, const slice_step *step) {
    surveyor *own = context;
    for (int i = 0; i < 4 && step->code == NODE_SITE && step->value == own->guide->access.id; i++)
        own->offsets[i] = interpreter_read(&own->machine, step->in[SITE_OFFSET], own->slots[i]);
}

// An axis along which nothing moves comes last.
static uint64_t distance(uint64_t from, uint64_t to) {
    return from == to ? UINT64_MAX : MIN(to - from, from - to);
}

static void measure_strides(inquiry *run, const slice *steps, const program_site *guide,
                            uint64_t strides[WALK_AXES]) {
    const axes block = run->setting.launch.block, grid = run->setting.launch.grid;
    const axes neighbours[] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    surveyor own = {{steps, &run->setting, ignore, .context = &own}, .guide = guide};
    for (int axis = 0; axis < 3; axis++)
        own.slots[1 + axis] =
            axes_inside(neighbours[axis], block) ? (uint32_t)axes_flatten(neighbours[axis], block) : 0;
    interpreter_start(&own.machine, &run->stage);
    own.machine.trace = note_offsets;
    interpreter_run(&own.machine, 0);
    uint64_t origin = own.offsets[0];
    for (int axis = 0; axis < 3; axis++)
        strides[axis] = distance(origin, own.offsets[1 + axis]);
    for (int axis = 0; axis < 3; axis++) {
        interpreter_run(&own.machine,
                        axes_inside(neighbours[axis], grid) ? axes_flatten(neighbours[axis], grid) : 0);
        strides[3 + axis] = distance(origin, own.offsets[0]);
    }
}

void sweep_choose_walk(const sweep *wanted, kernel_design *design) {
    inquiry *run = wanted->run;
    const program_site *guide = NULL;
    unsigned sites = 0;
    LIST_EACH(site, run->code->sites) {
        if (!wanted->sites[site->access.id] || !site_is_access(site))
            continue;
        sites++;
        guide = guide && (guide->access.kind != ACCESS_READ || site->access.kind == ACCESS_READ) ? guide : site;
    }
    design->is_walk = wanted->may_walk && !design->steps->has_loops && !design->steps->crosses_lanes &&
                      sites <= MOST_WALKED_SITES && wanted->end == axes_volume(run->setting.launch.grid);
    uint64_t strides[WALK_AXES] = {0};
    if (design->is_walk && guide && layout_threads(&run->setting.launch) >= FEWEST_TO_ORDER)
        measure_strides(run, design->steps, guide, strides);
    for (unsigned axis = 0; axis < WALK_AXES; axis++) {
        unsigned place = 0;
        for (unsigned other = 0; other < WALK_AXES; other++)
            place += strides[other] < strides[axis] || (strides[other] == strides[axis] && other < axis);
        design->order[place] = (uint8_t)axis;
    }
}
