#include "engine/code/sweep.h"

#include "base/clock.h"
#include "engine/code/sweep_kernel.h"

#define LAUNCH_MS 2.0

enum {
    MOST_SUMS = 1 << 17,
    MOST_LOCAL_BYTES = 256 << 20,
    LONGEST_WALK = 256,
    LONGEST_ROW_OF_BLOCKS = 32,
    FASTEST_GROWTH = 16,
};

typedef struct {
    sweep *self;
    sweep_kernel kernel;
    unsigned blocks; // of the kernel, at most
    uint64_t *sums;  // on the host
    bool has_begun;
} sweeper;

uint8_t *sweep_choose_roles(inquiry *run) {
    return ARENA_NEW(&run->stage, uint8_t, run->code->sites.count);
}

// With the values of those that the slice reads.
static const visit_buffer *copy_buffers(sweep *self, const slice *steps) {
    const inquiry *run = self->run;
    visit_buffer *copies = ARENA_NEW(&self->run->stage, visit_buffer, run->code->buffers.count + 1);
    for (uint32_t id = 0; id < run->code->buffers.count; id++)
        copies[id].bytes = run->setting.buffers[id].bytes;
    LIST_EACH(step, steps->steps) {
        if (step->code != NODE_GIVEN || copies[step->value].values)
            continue;
        const visit_buffer *given = &run->setting.buffers[step->value];
        copies[step->value].values = lease_take(&self->device, given->values, given->value_bytes);
        copies[step->value].value_bytes = given->value_bytes;
    }
    return lease_take(&self->device, copies, (run->code->buffers.count + 1) * sizeof *copies);
}

static unsigned count_blocks(const sweeper *all, uint64_t local_bytes) {
    uint64_t blocks = (uint64_t)all->kernel.loaded->blocks_at_once *
                      (uint64_t)pool_describe(all->self->device.gpu->device).long_multiprocessors;
    uint64_t lanes = roundup(axes_volume(all->self->run->setting.launch.block), (uint64_t)WARP_LANES);
    blocks = MIN(blocks, howmany(MIN(all->self->end - all->self->first, 1ULL << 32) * lanes, SWEEP_THREADS));
    return (unsigned)MAX(MIN(blocks, MOST_LOCAL_BYTES / MAX(local_bytes * SWEEP_THREADS, 1)), 1);
}

static void set_up(sweeper *all) {
    sweep *self = all->self;
    inquiry *run = self->run;
    const slice *steps = all->kernel.design.steps;
    uint64_t local_bytes = steps->local_bytes * sizeof(known_byte), no_cut = UINT64_MAX;
    uint64_t sums = self->take_sums ? MIN(self->end - self->first, MOST_SUMS) : 0;
    all->blocks = count_blocks(all, local_bytes);
    all->sums = ARENA_NEW(&run->stage, uint64_t, sums);
    self->gauges = ARENA_NEW(&run->stage, sweep_gauge, self->gauge_count);
    for (uint32_t i = 0; i < self->gauge_count; i++)
        self->gauges[i].all = (visit_fault){0, INT64_MAX, UINT64_MAX};
    self->job = (sweep_job){
        run->setting.launch,
        lease_take(&self->device, run->setting.inputs,
                   (INPUT_ARGUMENTS + run->about->numbers.count) * sizeof *run->setting.inputs),
        copy_buffers(self, steps),
        run->setting.most_steps,
        .cut = lease_take(&self->device, &no_cut, sizeof no_cut),
        .asked_at = lease_take(&self->device, NULL, sizeof *self->job.asked_at),
        .local = lease_take(&self->device, NULL, local_bytes * SWEEP_THREADS * all->blocks),
        .sums = sums ? lease_take(&self->device, NULL, sums * sizeof *all->sums) : NULL,
        .gauges = lease_take(&self->device, self->gauges, self->gauge_count * sizeof *self->gauges)};
    self->prepare(self);
}

static bool is_wanted(void *context) {
    problem unheard;
    return inquiry_may_go_on(context, &unheard);
}

// The items that give each of the kernel's threads one thread to play.
static uint64_t wave_of(const sweeper *all) {
    uint64_t lanes = axes_volume(all->self->run->setting.launch.block);
    return MAX((uint64_t)all->blocks * SWEEP_THREADS /
                   (all->kernel.design.is_walk ? lanes : roundup(lanes, (uint64_t)WARP_LANES)),
               1);
}

static void launch(sweeper *all, uint64_t first, uint64_t end) {
    sweep *self = all->self;
    uint64_t waves = (end - first) / wave_of(all);
    uint64_t longest = all->kernel.design.is_walk ? MIN(waves, LONGEST_WALK)
                       : self->is_scattered       ? 1
                                                  : MIN(waves / 4, LONGEST_ROW_OF_BLOCKS);
    self->job.first = first;
    self->job.end = end;
    self->job.run = 1U << (63 - bits_leading_zeros(longest | 1));
    generated_launch how = {all->blocks, is_wanted, self->run, 0};
    pool_context *context = pool_acquire_for_long(self->device.gpu->device);
    lease_give_back(&self->device, context, (int)generated_run(context, all->kernel.loaded, self->job, &how));
    if (!inquiry_may_go_on(self->run, self->run->stage.fault))
        arena_refuse(&self->run->stage);
    self->is_cut = how.cut <= self->end;
    self->end = MIN(self->end, how.cut);
}

static void launch_all(sweeper *all) {
    sweep *self = all->self;
    uint64_t wave = wave_of(all), count = all->kernel.design.steps->has_loops ? wave : wave * LONGEST_WALK;
    for (uint64_t first = self->first, end = 0; first < self->end; first = end) {
        double began = clock_ms();
        count = self->job.sums ? MIN(count, MOST_SUMS) : count;
        end = first + MIN(count, self->end - first);
        launch(all, first, end);
        count = MAX((uint64_t)((double)count * MIN(LAUNCH_MS / (clock_ms() - began), FASTEST_GROWTH)), wave);
        end = MIN(end, self->end);
        if (!self->job.sums)
            continue;
        lease_copy(&self->device, all->sums, self->job.sums, (end - first) * sizeof *all->sums);
        if (!self->take_sums(self, first, end, all->sums))
            return;
    }
}

// Runs again if a gauge's lowest offset is not the one whose thread it looked for.
static void find_threads(sweeper *all) {
    sweep *self = all->self;
    size_t bytes = self->witnessed_count * sizeof *self->gauges;
    sweep_gauge *again = ARENA_NEW(&self->run->stage, sweep_gauge, self->witnessed_count);
    bool is_needed = false;
    for (uint32_t i = 0; i < self->witnessed_count; i++) {
        const visit_fault found = self->gauges[i].all;
        again[i] = (sweep_gauge){{0, found.offset, UINT64_MAX}, found.offset};
        is_needed |= found.count && found.offset != self->gauges[i].wanted;
    }
    if (!is_needed)
        return;
    self->job.sums = NULL;
    lease_copy(&self->device, self->job.gauges, again, bytes);
    launch_all(all);
    lease_copy(&self->device, again, self->job.gauges, bytes);
    for (uint32_t i = 0; i < self->witnessed_count; i++)
        self->gauges[i].all.thread = again[i].all.thread;
}

static void run_on_gpu(void *context) {
    sweeper *all = context;
    sweep *self = all->self;
    if (!sweep_kernel_find(&all->kernel, self))
        return;
    self->device = (lease){.gpu = self->run->about->gpu, .memory = &self->run->stage};
    set_up(all);
    all->has_begun = self->run->about->has_used_gpu = true;
    launch_all(all);
    lease_copy(&self->device, self->gauges, self->job.gauges, self->gauge_count * sizeof *self->gauges);
    if (self->collect)
        self->collect(self);
    find_threads(all);
}

bool sweep_run(sweep *self) {
    arena *stage = &self->run->stage;
    backend_choice choice = self->run->about->job->choice;
    if (choice == BACKEND_CPU || backends_gpu_count() == 0)
        return false;
    sweeper all = {.self = self};
    problem fault;
    bool ok = arena_try(stage, run_on_gpu, &all, &fault);
    lease_end(&self->device);
    sweep_kernel_release(&all.kernel);
    // Under auto, a GPU without room is no reason to fail.
    if (ok || (choice == BACKEND_AUTO && !all.has_begun))
        return all.has_begun;
    *stage->fault = fault;
    arena_refuse(stage);
}
