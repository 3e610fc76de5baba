#include "engine/loader.h"

#include <stdlib.h>

struct load {
    task task;
    store *values;
    const norm_job *rows; // if only their norms are kept
    segment piece;
    nudges *nudges;
    problem fault;
    load *next;
};

static void run_load(task *self) {
    load *one = (load *)self;
    if (one->rows)
        convert_to_norms(one->values, &one->piece, one->rows, &one->fault);
    else
        convert_segment(one->values, &one->piece, &one->nudges, &one->fault);
    slab_return(&one->piece.text);
}

static void free_load(load *one) {
    slab_return(&one->piece.text);
    free(one->nudges);
    free(one);
}

bool loader_add(loader *loading, const segment *piece, problem *fault) {
    load *one = calloc(1, sizeof *one);
    if (!one) {
        slab_return(&(slab){piece->text.data, piece->text.capacity});
        return problem_no_memory(fault);
    }
    one->task.run = run_load;
    one->values = &loading->job->values;
    one->rows = loading->stores_norms ? &loading->rows : NULL;
    one->piece = *piece;
    if (piece->ending == SEGMENT_MORE) {
        if (loading->window == 0) // no worker can be moving the store yet
            loading->window = work_backend(loading->job)->window;
        pipeline_give(&loading->line, &one->task);
    } else {
        one->next = loading->endings;
        loading->endings = one;
        loading->ending_bytes += piece->items.length;
    }
    return true;
}

static bool retire(loader *loading, load *one, problem *fault) {
    bool ok = !one->fault.code && work_count_task(loading->job, one->rows ? PHASE_COMPUTE : PHASE_DECODE,
                                                  &one->task, 0, &one->fault);
    if (!ok)
        problem_prefer(fault, &one->fault);
    if (one->nudges) {
        one->nudges->next = loading->nudges;
        loading->nudges = one->nudges;
        one->nudges = NULL;
    }
    free_load(one);
    return ok;
}

static bool retire_each(loader *loading, task *(*next)(pipeline *), problem *fault) {
    for (task *done; (done = next(&loading->line));)
        if (!retire(loading, (load *)done, fault))
            return false;
    return true;
}

bool loader_collect(loader *loading, problem *fault) {
    return retire_each(loading, pipeline_poll, fault);
}

bool loader_drain(loader *loading, problem *fault) {
    return retire_each(loading, pipeline_wait, fault);
}

bool loader_finish(loader *loading, problem *fault) {
    bool ok = true;
    while (loading->endings) {
        load *one = loading->endings;
        loading->endings = one->next;
        pipeline_keep(&loading->line, &one->task);
        ok = loader_drain(loading, fault) && ok;
    }
    return ok;
}

void loader_free(loader *loading) {
    for (task *left; (left = pipeline_abandon(&loading->line));)
        free_load((load *)left);
    for (load *next; loading->endings; loading->endings = next) {
        next = loading->endings->next;
        free_load(loading->endings);
    }
    for (nudges *next; loading->nudges; loading->nudges = next) {
        next = loading->nudges->next;
        free(loading->nudges);
    }
}
