#include "keeper.h"

#include "base/buffer.h"
#include "base/log.h"
#include "http/exchange.h"
#include "http/readiness.h"

#include <poll.h>

enum { LOOK_EVERY_MS = 20, LOOKS_PER_TIDY = 50 };

static struct {
    const options *chosen;
    const socket_list *listening;
    const lineage *past;
    pthread_t thread;
    bool has_opened;
    atomic_bool is_stopping;
} keeper;

static void announce(void) {
    buffer line = {0};
    bool is_exposed = false;
    for (size_t i = 0; i < keeper.listening->count; i++) {
        const listening_socket *each = &keeper.listening->each[i];
        buffer_print(&line, "%s %s ", i ? "and" : "listening on", each->url);
        is_exposed |= each->is_public && !each->has_tls;
    }
    buffer_add_string(&line, "with ");
    for (size_t i = 0; i < backends_gpu_count(); i++)
        buffer_print(&line, "%s, ", backends_gpu(i)->device_name);
    if (backends_gpu_count() == 0)
        buffer_print(&line, "no GPU (%s), ", backends_without_gpu());
    log_line("%s%u CPU threads", line.data ? line.data : "", workers_count());
    buffer_free(&line);
    if (is_exposed)
        log_line("tokens will cross the network as plain text. Unless that network is private, give --tls-cert "
                 "and --tls-key");
}

static void *keep(void *unused) {
    (void)unused;
    keeper.has_opened = backends_open(&keeper.chosen->devices, (int)keeper.chosen->contexts);
    bool has_gpu = backends_gpu_count() > 0;
    readiness_advance(!keeper.has_opened                 ? READINESS_STOPPING
                      : keeper.past->had_gpu && !has_gpu ? READINESS_GPU_LOST
                                                         : READINESS_READY);
    if (keeper.has_opened) {
        supervisor_tell(has_gpu ? REPORT_READY_WITH_GPU : REPORT_READY);
        announce();
    }
    exchanges_let_in(keeper.has_opened);
    for (unsigned looks = 1; keeper.has_opened && !keeper.is_stopping; looks++) {
        if (backends_have_faulted()) {
            readiness_advance(READINESS_FAULTED);
            log_line("a GPU has had a lasting error, so this process retires");
            break;
        }
        poll(NULL, 0, LOOK_EVERY_MS);
        if (looks % LOOKS_PER_TIDY == 0)
            backends_tidy();
    }
    return NULL;
}

bool keeper_start(const options *chosen, const socket_list *listening, const lineage *past) {
    keeper.chosen = chosen;
    keeper.listening = listening;
    keeper.past = past;
    return pthread_create(&keeper.thread, NULL, keep, NULL) == 0;
}

bool keeper_stop(void) {
    keeper.is_stopping = true;
    pthread_join(keeper.thread, NULL);
    return keeper.has_opened;
}
