#include "serve.h"

#include "base/cache.h"
#include "base/clock.h"
#include "base/log.h"
#include "engine/code/sweep_cache.h"
#include "http/exchange.h"
#include "http/listener.h"
#include "http/metrics.h"
#include "http/readiness.h"
#include "http/server.h"
#include "http/tokens.h"
#include "keeper.h"
#include "ptx/compiler.h"
#include "routes/routes.h"
#include "json/reserve.h"

#include <malloc.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    WATCH_EVERY_MS = 50,
    SHORTEST_DRAIN_MS = 50,  // for the threads to take the connections that were only just accepted
    FIRST_REQUEST_MS = 5000, // for these to bring a request, which their clients would not send again
    LOOK_FOR_GPU_MS = 10000,
    LONGEST_EXIT_S = 60, // after the drain, should a broken driver hang
};

static void prepare_process(void) {
    // Left to itself glibc raises this as it goes, and then keeps large requests' memory in every thread's
    // heap.
    mallopt(M_MMAP_THRESHOLD, 2 * SLAB_BYTES);
    mallopt(M_TRIM_THRESHOLD, 4 * SLAB_BYTES);
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
        files.rlim_cur = files.rlim_max;
        setrlimit(RLIMIT_NOFILE, &files);
    }
    reserve_install();
    json_object_seed(0);
    host_budget.capacity = limit_of(LIMIT_HOST_MEMORY);
    host_budget.reserve = MIN(host_budget.capacity / 2, (BACKENDS_WIDEST_WINDOW + 8ULL) * SLAB_BYTES);
}

#define KEPT_TOKENS "kept the tokens that %s had before"

// A mistake in the file must not turn a restart into an outage.
static bool load_tokens(const char *path, const lineage *past) {
    if (!path || tokens_load(path))
        return true;
    if (!past->restarts || !tokens_load_copy())
        return false;
    log_line(KEPT_TOKENS, path);
    return true;
}

static void reload_tokens(const char *path) {
    if (path)
        log_line(tokens_load(path) ? "reloaded the tokens in %s" : KEPT_TOKENS, path);
}

// False after a signal to stop.
static bool take_turn(const options *chosen, int wait_ms) {
    static double next_watch;
    int came = listener_turn(wait_ms);
    if (clock_ms() >= next_watch) {
        callers_watch();
        next_watch = clock_ms() + WATCH_EVERY_MS;
    }
    if (came == SIGHUP)
        reload_tokens(chosen->tokens);
    return !came || came == SIGHUP;
}

// Gives whether another process should take over. CUDA looks for devices only once, so a new process is also
// the way to find a GPU that was lost.
static bool serve_until_end(const options *chosen) {
    double look_at = clock_ms() + LOOK_FOR_GPU_MS;
    while (take_turn(chosen, WATCH_EVERY_MS) && readiness_now() != READINESS_STOPPING)
        if (readiness_now() == READINESS_FAULTED ||
            (readiness_now() == READINESS_GPU_LOST && clock_ms() > look_at && exchanges_open() == 0))
            return true;
    return false;
}

static bool is_awaited(double ms) {
    return (ms < FIRST_REQUEST_MS && callers_have_newcomer()) || exchanges_open() > 0;
}

static void drain(const options *chosen) {
    alarm((unsigned)chosen->drain_s + LONGEST_EXIT_S);
    for (double began = clock_ms(), ms = 0;
         ms < SHORTEST_DRAIN_MS || (is_awaited(ms) && ms < (double)chosen->drain_s * 1000);
         ms = clock_ms() - began)
        take_turn(chosen, 5);
}

static bool run(const options *chosen, socket_list *listening) {
    bool retires = serve_until_end(chosen);
    readiness_advance(retires ? READINESS_FAULTED : READINESS_STOPPING);
    if (retires)
        supervisor_tell(REPORT_RETIRING);
    else
        listener_take_backlog();
    sockets_close(listening);
    drain(chosen);
    return keeper_stop() && !retires;
}

static bool start_parts(const options *chosen, server_settings *settings, const lineage *past) {
    sigset_t signals = supervisor_signals();
    callers_set_pace(chosen->timeout_s, chosen->least_rate);
    compiler_open();
    if (record_start((record_choice)chosen->request_log) &&
        listener_start(settings->listening, &signals, server_adopt) && workers_start(settings->threads) &&
        server_start(settings) && keeper_start(chosen, settings->listening, past))
        return true;
    log_line("cannot start the HTTP server with %u threads; try fewer with --threads", settings->threads);
    return false;
}

bool serve(const options *chosen, socket_list *listening, const tls_identity *identity, const lineage *past) {
    prepare_process();
    if (!log_start()) {
        log_line("cannot start a thread");
        return false;
    }
    if ((metrics_restarts = past->restarts))
        log_line("starting again, because %s", past->cause);
    server_settings settings = {{all_routes, chosen->allowed_origins, chosen->tokens != NULL},
                                listening,
                                identity,
                                (unsigned)chosen->threads,
                                (unsigned)chosen->timeout_s};
    bool ok =
        load_tokens(chosen->tokens, past) && start_parts(chosen, &settings, past) && run(chosen, listening);
    server_stop();
    sweep_cache_stop();
    workers_stop();
    cache_clear();
    backends_close();
    log_flush();
    return ok;
}
