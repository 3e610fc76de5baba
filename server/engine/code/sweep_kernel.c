#include "engine/code/sweep_kernel.h"

#include "base/cache.h"
#include "base/clock.h"
#include "engine/code/sweep_survey.h"

#include <stdio.h>
#include <stdlib.h>

// About what a sweep costs beyond its kernel's work.
#define SWEEP_MS 0.3

// The driver sets this much aside for every thread that the card can hold, until the process ends.
enum { MOST_SPILLED_BYTES = 4096 };

typedef struct {
    cache_entry entry;
    generated_kernel kernel;
} cached_kernel;

static void destroy(cache_entry *entry) {
    generated_unload(&((cached_kernel *)entry)->kernel);
    free(entry);
}

static bool load(backend *gpu, cached_kernel *made, const buffer *cubin, problem *fault) {
    pool_context *context = pool_acquire(gpu->device);
    made->entry.bytes = cubin->length;
    return gpu_give_back(gpu, context, (int)generated_load(&made->kernel, cubin->data), fault);
}

// Takes the key.
static cache_entry *compile(inquiry *run, buffer *key, const char *text, const char *target) {
    problem *fault = run->stage.fault;
    double started = clock_ms();
    buffer cubin = {0};
    cached_kernel *made = key->failed ? NULL : calloc(1, sizeof *made);
    if (!made) {
        buffer_free(key);
        problem_no_memory(fault);
        arena_refuse(&run->stage);
    }
    made->entry = (cache_entry){*key, .destroy = destroy, .holders = 1};
    bool ok = compiler_assemble(text, target, &cubin, fault) && load(run->about->gpu, made, &cubin, fault);
    buffer_free(&cubin);
    run->about->job->compile_ms += clock_ms() - started;
    if (!ok) {
        if (fault->code == PROBLEM_TOO_MUCH_WORK)
            problem_add(fault, " Backend cpu needs no kernel of its own.");
        cache_release(&made->entry);
        arena_refuse(&run->stage);
    }
    cache_add(&made->entry);
    return &made->entry;
}

bool sweep_kernel_find(sweep_kernel *kernel, const sweep *wanted) {
    inquiry *run = wanted->run;
    const slice *steps = slice_make(&run->stage, run->code, wanted->sites, false);
    // What is left of a launch that stalled is mostly that one block, which a GPU would take seconds over.
    bool is_required = run->about->job->choice == BACKEND_GPU && !run->is_cut_off;
    double cpu_ms = is_required ? INFINITY : sweep_estimate_cpu_ms(wanted, steps);
    if (cpu_ms < SWEEP_MS || (wanted->swaps_axes && steps->crosses_lanes) || !subject_find_gpu(run->about))
        return false;
    kernel->design = (kernel_design){steps, wanted->observer, wanted->roles, .is_walk = false};
    sweep_choose_walk(wanted, &kernel->design);
    const char *text = generate_kernel(&run->stage, &kernel->design);
    const pool_status card = pool_describe(run->about->gpu->device);
    char target[16];
    snprintf(target, sizeof target, "sm_%d%d", card.major, card.minor);
    buffer key = {0};
    buffer_print(&key, "%s\n%s", target, text);
    kernel->entry = key.failed ? NULL : cache_find(&key);
    if (kernel->entry || cpu_ms < SWEEP_COMPILE_MS + SWEEP_COMPILE_MS_PER_STEP * steps->steps.count)
        buffer_free(&key);
    else
        kernel->entry = compile(run, &key, text, target);
    if (!kernel->entry)
        return false;
    kernel->loaded = &((cached_kernel *)kernel->entry)->kernel;
    if (kernel->loaded->local_bytes <= MOST_SPILLED_BYTES)
        return true;
    problem_at(run->stage.fault, PROBLEM_TOO_MUCH_WORK, "/backend",
               "Following this code on the GPU takes %zu bytes a thread, and the limit is %d. Use backend auto "
               "or cpu.",
               kernel->loaded->local_bytes, MOST_SPILLED_BYTES);
    arena_refuse(&run->stage);
}

void sweep_kernel_release(sweep_kernel *kernel) {
    cache_release(kernel->entry);
}
