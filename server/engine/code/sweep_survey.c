#include "engine/code/sweep_survey.h"

enum {
    FEWEST_TO_ORDER = 1 << 22, // threads; for fewer, one kernel serves every launch
    MOST_WALKED_SITES = 12,    // each holds four registers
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
