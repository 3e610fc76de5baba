#include "engine/code/sweep_cache.h"

#include "base/pipeline.h"
#include "ptx/compiler.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

// One at a time, so that it takes only one of the compiler's slots.
static struct {
    task task;
    backend *gpu;
    cached_kernel *wanted;
    pipeline line;
    pthread_mutex_t lock;
} background = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void destroy(cache_entry *entry) {
    generated_unload(&((cached_kernel *)entry)->kernel);
    free(entry);
}

// Takes the key, which is the target, a zero, the text and a zero.
static cached_kernel *make_entry(buffer *key) {
    cached_kernel *made = key->failed ? NULL : calloc(1, sizeof *made);
    if (made)
        made->entry = (cache_entry){*key, .destroy = destroy, .holders = 1};
    else
        buffer_free(key);
    return made;
}

cached_kernel *sweep_cache_find(backend *gpu, const char *text) {
    const pool_status card = pool_describe(gpu->device);
    buffer key = {0};
    buffer_print(&key, "sm_%d%d%c%s%c", card.major, card.minor, '\0', text, '\0');
    cached_kernel *found = key.failed ? NULL : (cached_kernel *)cache_find(&key);
    if (!found)
        return make_entry(&key);
    buffer_free(&key);
    return found;
}

static bool load(backend *gpu, cached_kernel *made, const buffer *cubin, problem *fault) {
    pool_context *context = pool_acquire(gpu->device);
    made->entry.bytes = cubin->length;
    return gpu_give_back(gpu, context, (int)generated_load(&made->kernel, cubin->data), fault);
}

// The new entry hides the old one, which the cache drops in time.
cached_kernel *sweep_cache_compile(backend *gpu, const cached_kernel *wanted, problem *fault) {
    const char *target = wanted->entry.key.data;
    buffer key = {0}, cubin = {0};
    buffer_add(&key, target, wanted->entry.key.length);
    cached_kernel *made = make_entry(&key);
    if (!made) {
        problem_no_memory(fault);
        return NULL;
    }
    bool ok =
        compiler_assemble(target + strlen(target) + 1, target, &cubin, fault) && load(gpu, made, &cubin, fault);
    buffer_free(&cubin);
    (ok ? cache_add : cache_release)(&made->entry);
    return ok ? made : NULL;
}

// A failure leaves the work with the cores: for good, unless its cause may pass.
static void compile_in_background(task *self) {
    (void)self;
    problem fault = {0};
    cache_release((cache_entry *)sweep_cache_compile(background.gpu, background.wanted, &fault));
    if (fault.code == PROBLEM_UNAVAILABLE) {
        background.wanted->wanted_us = 1;
        background.wanted->is_ordered = false;
    }
    cache_release(&background.wanted->entry);
}

static void order(backend *gpu, cached_kernel *wanted) {
    pthread_mutex_lock(&background.lock);
    pipeline_poll(&background.line);
    if (!wanted->is_ordered && background.line.length == 0) {
        background.task.run = compile_in_background;
        background.gpu = gpu;
        background.wanted = wanted;
        cache_hold(&wanted->entry);
        wanted->is_ordered = true;
        if (!pipeline_spawn(&background.line, &background.task)) {
            wanted->is_ordered = false;
            cache_release(&wanted->entry);
        }
    }
    pthread_mutex_unlock(&background.lock);
}

void sweep_cache_note_want(backend *gpu, cached_kernel *wanted, double core_ms, double compile_ms) {
    // Rounded up, so that only an entry that is not yet in the cache has none.
    if (atomic_fetch_add(&wanted->wanted_us, (uint64_t)(core_ms * 1000) + 1) == 0)
        cache_add(&wanted->entry);
    if ((double)wanted->wanted_us >= compile_ms * 1000)
        order(gpu, wanted);
}

void sweep_cache_stop(void) {
    pipeline_wait(&background.line);
}
