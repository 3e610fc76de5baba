// Starts gridlensd, serves until a signal, and stops it in the reverse order.
#include "base/cache.h"
#include "base/log.h"
#include "http/listener.h"
#include "http/server.h"
#include "options.h"
#include "ptx/compiler.h"
#include "routes/routes.h"

#include <malloc.h>
#include <stdlib.h>
#include <sys/resource.h>

enum { EXIT_USAGE = 2 };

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
    json_object_seed(0);
    host_budget.capacity = limit_of(LIMIT_HOST_MEMORY);
    host_budget.reserve = MIN(host_budget.capacity / 2, (BACKENDS_WIDEST_WINDOW + 8ULL) * SLAB_BYTES);
}

static void announce(const char *url) {
    buffer devices = {0};
    for (size_t i = 0; i < backends_gpu_count(); i++)
        buffer_print(&devices, "%s, ", backends_gpu(i)->device_name);
    if (backends_gpu_count() == 0)
        buffer_print(&devices, "no GPU (%s), ", backends_without_gpu());
    log_line("listening on %s with %s%u CPU threads", url, devices.data ? devices.data : "", workers_count());
    buffer_free(&devices);
}

static bool serve(const options *chosen, int listening, const char *url) {
    site served = {all_routes, chosen->allowed_origins};
    if (!server_start(&served, (unsigned)chosen->threads, (unsigned)chosen->timeout_s)) {
        log_line("cannot start the HTTP server");
        return false;
    }
    announce(url);
    listener_run(listening, server_adopt);
    server_stop();
    return true;
}

int main(int argc, char **argv) {
    options chosen;
    options_outcome outcome = options_read(argc, argv, &chosen);
    if (outcome != OPTIONS_RUN)
        return outcome == OPTIONS_DONE ? EXIT_SUCCESS : EXIT_USAGE;
    prepare_process();
    char url[128];
    int listening = listener_open(chosen.listen, url, sizeof url);
    if (listening < 0)
        return EXIT_FAILURE;
    compiler_open();
    bool ok = listener_block_signals() && workers_start((unsigned)chosen.threads);
    if (!ok)
        log_line("cannot start %u threads; try fewer with --threads", (unsigned)chosen.threads);
    ok = ok && backends_open(&chosen.devices, (int)chosen.contexts) && serve(&chosen, listening, url);
    compiler_close();
    workers_stop();
    cache_clear();
    backends_close();
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
