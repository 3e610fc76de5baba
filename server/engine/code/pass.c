#include "engine/code/pass.h"

#include "base/clock.h"
#include "engine/code/leap.h"

#include <inttypes.h>

#define FIRST_SLICE_MS 0.25 // alone, since waking workers costs more than a small pass
#define SLICE_MS 4.0
#define BATCH_MS 0.05

enum { MOST_WORKERS = 256, MOST_ROOM = 1 << 30, LEAST_ROOM = 1 << 16 };

// A step costs about as much for a few threads as for many, so small blocks are run together, as far as
// their local arrays allow.
enum { JOINED_LANES = 256, LARGEST_TO_JOIN = 64, JOINED_LOCAL_BYTES = 256 << 10 };

void inquiry_open(inquiry *run, subject *about, const program *code, uint64_t threads) {
    if (threads > limit_of(LIMIT_CHECK_THREADS)) {
        problem_at(about->memory.fault, PROBLEM_TOO_MUCH_WORK, "/grid",
                   "The launch has %" PRIu64 " threads, and each is evaluated. Use a smaller grid.", threads);
        limit_explain(about->memory.fault, LIMIT_CHECK_THREADS);
        arena_refuse(&about->memory);
    }
    *run = (inquiry){about, code, subject_setting(about, code), .blocks = axes_volume(about->launch.grid)};
    arena_follow(&run->stage, &about->memory);
}

void inquiry_end_stage(inquiry *run) {
    arena_free(&run->stage);
    arena_follow(&run->stage, &run->about->memory);
}

void inquiry_close(inquiry *run) {
    arena_free(&run->stage);
}

bool inquiry_may_go_on(const inquiry *run, problem *fault) {
    const work *job = run->about->job;
    if (work_is_stopping || job->is_abandoned)
        return problem_set(fault, PROBLEM_UNAVAILABLE, "The server is stopping.");
    if (clock_ms() - job->started_computing_at - job->compile_ms <= (double)limit_of(LIMIT_COMPUTE))
        return true;
    problem_set(fault, PROBLEM_TOO_MUCH_WORK,
                "The request computed for too long. Use a smaller launch or smaller sizes.");
    return limit_explain(fault, LIMIT_COMPUTE);
}

bool *inquiry_choose_sites(inquiry *run) {
    return ARENA_NEW(&run->stage, bool, run->code->sites.count);
}

bool *inquiry_choose_accesses(inquiry *run) {
    bool *sites = inquiry_choose_sites(run);
    LIST_EACH(site, run->code->sites)
    sites[site->access.id] = site_is_access(site);
    return sites;
}

uint64_t inquiry_room(void) {
    return MAX(MIN(host_budget.capacity / 4, MOST_ROOM), LEAST_ROOM);
}

void pass_end_at(pass *job, uint64_t item) {
    job->has_ended = true;
    for (uint64_t end = job->end; item < end && !atomic_compare_exchange_weak(&job->end, &end, item);)
        ;
}

static void breathe(void *context) {
    pass_worker *worker = context;
    if (!inquiry_may_go_on(worker->owner->run, &worker->fault))
        arena_refuse(&worker->memory);
}

uint32_t pass_span(const inquiry *run, const slice *steps) {
    uint64_t lanes = axes_volume(run->setting.launch.block);
    if (lanes > LARGEST_TO_JOIN || (steps->crosses_lanes && lanes % WARP_LANES))
        return 1;
    return (uint32_t)MAX(MIN(JOINED_LANES, JOINED_LOCAL_BYTES / MAX(steps->local_bytes, 1)) / lanes, 1);
}

static void start_worker(pass_worker *worker) {
    const pass *job = worker->owner;
    const uint32_t span = job->joins_blocks && !job->sums ? pass_span(job->run, job->steps) : 1;
    worker->machine =
        (interpreter){job->steps, &job->run->setting, job->observe, breathe, .context = worker, .span = span};
    interpreter_start(&worker->machine, &worker->memory);
    if (job->leapable && job->steps->has_loops)
        leap_start(worker, &worker->memory, job->leapable);
    if (job->start)
        job->start(worker);
    worker->batch = 1;
}

static void take_batch(pass_worker *worker) {
    pass *job = worker->owner;
    const uint64_t span = worker->machine.span, first = atomic_fetch_add(&job->next, worker->batch * span);
    for (uint64_t item = first, end = first + worker->batch * span;
         item < end && item < atomic_load_explicit(&job->end, memory_order_relaxed); item += span) {
        if (job->sums && !job->sums[item - job->first_summed])
            continue;
        worker->machine.span = (uint32_t)MIN(span, job->last_end - item);
        if (job->run_item)
            job->run_item(worker, item);
        else
            interpreter_run(&worker->machine, item);
    }
}

static void take_items(void *context) {
    pass_worker *worker = context;
    const pass *job = worker->owner;
    if (!worker->batch)
        start_worker(worker);
    breathe(worker);
    for (double now = clock_ms(), until = now + worker->slice_ms; now < until && job->next < job->end;) {
        take_batch(worker);
        double began = now;
        now = clock_ms();
        worker->batch = now - began < BATCH_MS ? MIN(2 * worker->batch, 1 << 12) : (worker->batch + 1) / 2;
    }
}

static void run_slice(task *self) {
    pass_worker *worker = (pass_worker *)self;
    if (!arena_try(&worker->memory, take_items, worker, &worker->fault))
        pass_end_at(worker->owner, 0);
}

typedef struct {
    pass_worker *workers[MOST_WORKERS];
    unsigned count;
} crew;

static void share_out(pass *job, crew *all) {
    pipeline line = {0};
    for (unsigned i = 0; i < all->count; i++) {
        all->workers[i]->slice_ms = SLICE_MS;
        pipeline_give(&line, &all->workers[i]->task);
    }
    for (task *done; (done = pipeline_wait(&line));)
        if (job->next < job->end)
            pipeline_give(&line, done);
}

static void finish_all(void *context) {
    const crew *all = context;
    for (unsigned i = 0; i < all->count; i++) {
        pass_worker *worker = all->workers[i];
        arena *stage = &worker->owner->run->stage;
        if (worker->fault.code) {
            *stage->fault = worker->fault;
            arena_refuse(stage);
        }
        if (worker->batch && worker->owner->finish)
            worker->owner->finish(worker);
    }
}

static void run_alone(pass *job, pass_worker *worker) {
    worker->slice_ms = FIRST_SLICE_MS;
    do
        run_slice(&worker->task);
    while (job->is_serial && job->next < job->end);
}

void pass_run(pass *job, uint64_t first, uint64_t end) {
    arena *stage = &job->run->stage;
    job->steps = slice_make(stage, job->run->code, job->sites, job->with_epochs);
    job->next = first;
    job->end = job->last_end = end;
    crew all = {.count = 0};
    do {
        pass_worker *worker = all.workers[all.count++] = arena_take(stage, 1, job->worker_bytes);
        worker->task.run = run_slice;
        worker->owner = job;
    } while (!job->is_serial && all.count < MIN(MIN(workers_count(), MOST_WORKERS), end - first));
    run_alone(job, all.workers[0]);
    if (job->next < job->end)
        share_out(job, &all);
    bool ok = arena_try(stage, finish_all, &all, stage->fault);
    for (unsigned i = 0; i < all.count; i++)
        arena_free(&all.workers[i]->memory);
    if (!ok)
        arena_refuse(stage);
}
