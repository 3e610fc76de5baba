#include "engine/code/sweep_kernel.h"

#include "base/clock.h"
#include "engine/code/sweep_survey.h"

// The driver sets this much aside for every thread that the card can hold, until the process ends.
enum { MOST_SPILLED_BYTES = 4096 };

static void find(sweep_kernel *kernel, inquiry *run) {
    kernel->cached = sweep_cache_find(run->about->gpu, generate_kernel(&run->stage, &kernel->design));
    if (kernel->cached)
        return;
    problem_no_memory(run->stage.fault);
    arena_refuse(&run->stage);
}

static void compile(sweep_kernel *kernel, inquiry *run) {
    problem *fault = run->stage.fault;
    double started = clock_ms();
    cached_kernel *made = sweep_cache_compile(run->about->gpu, kernel->cached, fault);
    run->about->job->compile_ms += clock_ms() - started;
    sweep_kernel_release(kernel);
    if ((kernel->cached = made))
        return;
    if (fault->code == PROBLEM_TOO_MUCH_WORK)
        problem_add(fault, " Backend cpu needs no kernel of its own.");
    arena_refuse(&run->stage);
}

static void check_spills(const generated_kernel *loaded, inquiry *run) {
    if (loaded->local_bytes <= MOST_SPILLED_BYTES)
        return;
    problem_at(run->stage.fault, PROBLEM_TOO_MUCH_WORK, "/backend",
               "Following this code on the GPU takes %zu bytes a thread, and the limit is %d. Use backend auto "
               "or cpu.",
               loaded->local_bytes, MOST_SPILLED_BYTES);
    arena_refuse(&run->stage);
}

bool sweep_kernel_find(sweep_kernel *kernel, const sweep *wanted) {
    inquiry *run = wanted->run;
    const slice *steps = slice_make(&run->stage, run->code, wanted->sites, false);
    // What is left of a launch that stalled is mostly that one block, which a GPU would take seconds over.
    bool is_required = run->about->job->choice == BACKEND_GPU && !run->is_cut_off;
    const sweep_cost cost = is_required ? (sweep_cost){.cpu_ms = INFINITY} : sweep_estimate(wanted, steps);
    if (cost.cpu_ms < SWEEP_MS || (wanted->swaps_axes && steps->crosses_lanes) || !subject_find_gpu(run->about))
        return false;
    backend *gpu = run->about->gpu;
    kernel->design = (kernel_design){steps, wanted->observer, wanted->roles, .is_walk = false};
    sweep_choose_walk(wanted, &kernel->design);
    const double saved_ms =
                     cost.cpu_ms - sweep_estimate_gpu_ms(wanted, &cost, kernel->design.is_walk,
                                                         pool_describe(gpu->device).long_multiprocessors),
                 compile_ms = SWEEP_COMPILE_MS + SWEEP_COMPILE_MS_PER_STEP * steps->steps.count;
    if (saved_ms <= 0)
        return false;
    find(kernel, run);
    if (!kernel->cached->kernel.entry) {
        if (cost.cpu_ms < compile_ms) {
            sweep_cache_note_want(gpu, kernel->cached, saved_ms * workers_count(), compile_ms);
            return false;
        }
        compile(kernel, run);
    }
    kernel->loaded = &kernel->cached->kernel;
    check_spills(kernel->loaded, run);
    return true;
}

void sweep_kernel_release(sweep_kernel *kernel) {
    cache_release((cache_entry *)kernel->cached);
}
