// /metrics: requests, users, memory and devices, for Prometheus.
#include "http/metrics.h"
#include "base/log.h"
#include "base/machine.h"
#include "http/readiness.h"
#include "pool/pool.h"
#include "routes/routes.h"

#include <inttypes.h>

enum { COLUMNS = 5 };

// Metrics that each user has, or each GPU.
typedef struct {
    const char *name, *help;
} column;

static const column user_columns[COLUMNS] = {
    {"user_requests_total", "A user's requests that have ended. The user - stands for all without a name."},
    {"user_over_share_total", "A user's requests that were refused with 429."},
    {"user_requests_in_flight", "A user's requests under way."},
    {"user_host_memory_bytes", "Host memory that a named user's requests hold."},
    {"user_gpu_memory_bytes", "Device memory that a named user's requests hold."},
};

static const column gpu_columns[COLUMNS] = {
    {"gpu_healthy", "1 unless the GPU has had a lasting CUDA error."},
    {"gpu_contexts", "Contexts in the GPU's pool."},
    {"gpu_busy_contexts", "Contexts that are borrowed."},
    {"gpu_memory_used_bytes", "Device memory that requests hold."},
    {"gpu_memory_budget_bytes", "Device memory that requests may hold."},
};

static uint64_t user_value(const share *user, size_t number) {
    uint64_t on_gpus = 0;
    for (size_t i = 0; i < backends_gpu_count(); i++)
        on_gpus += user->held[backends_gpu(i)->memory->number];
    return (uint64_t[COLUMNS]){user->ended, user->refused, user->requests, user->held[host_budget.number],
                               on_gpus}[number];
}

static void write_users(buffer *out) {
    for (size_t i = 0; i < COLUMNS; i++) {
        metrics_begin(out, user_columns[i].name, user_columns[i].help);
        for (const share *user = share_newest(); user; user = user->older)
            buffer_print(out, "gridlens_%s{user=\"%s\"} %" PRIu64 "\n", user_columns[i].name, user->name,
                         user_value(user, i));
    }
}

static void write_gpus(buffer *out) {
    for (size_t i = 0; i < COLUMNS; i++) {
        metrics_begin(out, gpu_columns[i].name, gpu_columns[i].help);
        for (size_t number = 0; number < backends_gpu_count(); number++) {
            const backend *gpu = backends_gpu(number);
            pool_status status = pool_describe(gpu->device);
            const uint64_t values[COLUMNS] = {status.fault == cudaSuccess, (uint64_t)status.contexts,
                                              (uint64_t)status.busy_contexts, gpu->memory->used,
                                              gpu->memory->capacity};
            buffer_print(out, "gridlens_%s{gpu=\"%d\"} %" PRIu64 "\n", gpu_columns[i].name, status.ordinal,
                         values[i]);
        }
    }
}

static void write_process(buffer *out) {
    metrics_write(out, "ready", "1 if /readyz answers 200.", readiness_now() == READINESS_READY);
    metrics_write(out, "restarts_total", "Times that the serving process has been replaced.", metrics_restarts);
    metrics_write(out, "connections", "Open connections.", callers_count());
    metrics_write(out, "slow_clients_total", "Requests dropped for sending or reading too slowly.",
                  callers_dropped());
    metrics_write(out, "waiting_pieces", "Pieces of work that wait for a worker.", workers_waiting_tasks());
    metrics_write(out, "log_dropped_lines_total", "Log lines dropped because their reader fell behind.",
                  log_dropped());
    metrics_write(out, "resident_memory_bytes", "Resident memory of the serving process.",
                  machine_resident_bytes());
    metrics_write(out, "host_memory_used_bytes", "Host memory that requests hold.", host_budget.used);
    metrics_write(out, "host_memory_budget_bytes", "Host memory that requests may hold.", host_budget.capacity);
}

static bool answer_metrics(request *call) {
    call->reply_type = "text/plain; version=0.0.4; charset=utf-8";
    write_process(&call->reply.text);
    metrics_write_requests(&call->reply.text);
    write_users(&call->reply.text);
    write_gpus(&call->reply.text);
    return true;
}

const route metrics_route = {.path = "/metrics", .methods = METHOD_GET, .answer = answer_metrics};
