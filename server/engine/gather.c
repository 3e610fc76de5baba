#include "engine/gather.h"

#include "base/clock.h"
#include "engine/launch.h"

#include <inttypes.h>
#include <stdio.h>

// A scattered read costs about as much as this many values of a norm, by which a backend sizes its pieces.
enum { VALUES_PER_READ = 16 };

typedef struct {
    task task;
    backend *runner;
    const gather_job *gather;
    gather_piece blocks;
    problem fault;
} gather_task;

// Leaves out threads that are idle anyway, so that a huge launch over little data costs little.
static layout trimmed(layout launch) {
    axes extent = launch.extent, block = launch.block;
    launch.grid = launch_tiles(extent, block);
    launch.block = (axes){MIN(block.x, extent.x), MIN(block.y, extent.y), MIN(block.z, extent.z)};
    return launch;
}

// Making room for the flags may move the store, even to another backend.
static bool lay_out(store *values, const gather_input *input, gather_job *gather, problem *fault) {
    uint64_t flags_at = values->used;
    if (!store_hold(values, flags_at + layout_span(&input->launch) * sizeof(bool), 0, fault))
        return false;
    uint64_t *items = (uint64_t *)(void *)values->data;
    *gather = (gather_job){trimmed(input->launch), items + input->values_at, input->value_count,
                           items + input->indices_at, (bool *)(values->data + flags_at)};
    store_let_go(values);
    return true;
}

static bool check_indices(backend *runner, const gather_job *gather, problem *fault) {
    uint64_t place = UINT64_MAX;
    int64_t index = 0;
    if (!runner->run->find_outside(runner, gather, &place, fault))
        return false;
    if (place == UINT64_MAX)
        return true;
    if (!runner->run->copy(runner, &index, gather->slots + place, sizeof index, fault))
        return false;
    problem_set(fault, PROBLEM_INVALID_REQUEST, "The index %" PRId64 " is outside \"values\"", index);
    if (gather->value_count > 0)
        problem_add(fault, ". Use one from 0 to %" PRIu64 ", or send more values.", gather->value_count - 1);
    else
        problem_add(fault, ", which is empty. Send the values to read from.");
    snprintf(fault->pointer, sizeof fault->pointer, "/indices/%" PRIu64, place);
    return false;
}

static void run_blocks(task *self) {
    gather_task *one = (gather_task *)self;
    one->runner->run->gather(one->runner, one->gather, &one->blocks, &one->fault);
}

static bool retire(work *job, const gather_task *done, uint64_t *shared_reads, problem *fault) {
    *shared_reads += done->blocks.shared_reads;
    if (!done->fault.code)
        return work_count_task(job, PHASE_ENCODE, &done->task, done->blocks.compute_ms, fault);
    *fault = done->fault;
    return false;
}

static bool run_launch(work *job, const gather_job *gather, uint64_t *shared_reads, problem *fault) {
    backend *runner = work_backend(job);
    const uint64_t blocks = axes_volume(gather->launch.grid);
    const uint64_t step = howmany(runner->piece_values / VALUES_PER_READ, axes_volume(gather->launch.block));
    gather_task tasks[BACKENDS_WIDEST_WINDOW];
    pipeline line = {0};
    bool ok = true;
    for (uint64_t next = 0; ok && (next < blocks || line.length > 0);) {
        if (next >= blocks || line.length == runner->window) {
            ok = retire(job, (gather_task *)pipeline_wait(&line), shared_reads, fault);
            continue;
        }
        gather_task *one = &tasks[next / step % COUNT_OF(tasks)];
        *one = (gather_task){
            {.run = run_blocks}, runner, gather, .blocks = {.first = next, .count = MIN(step, blocks - next)}};
        (next == 0 ? pipeline_keep : pipeline_give)(&line, &one->task);
        next += step;
    }
    while (pipeline_abandon(&line))
        continue;
    return ok;
}

bool gather_run(work *job, const gather_input *input, gather_output *output, problem *fault) {
    gather_job gather;
    double started = clock_ms();
    if (!lay_out(&job->values, input, &gather, fault) || !check_indices(work_backend(job), &gather, fault) ||
        !work_count(job, PHASE_DECODE, started, clock_ms(), 0, fault))
        return false;
    *output = (gather_output){{STORED_DOUBLES, gather.slots}, {STORED_BOOLEANS, gather.from_shared}, 0};
    return run_launch(job, &gather, &output->shared_reads, fault);
}
