#include "base/limit.h"

#include <inttypes.h>

limit limits[LIMIT_COUNT] = {
    [LIMIT_BODY] = {"max-body", "body_bytes", "bytes", "a request's body", 1ULL << 40, 1 << 30},
    [LIMIT_ENVELOPE] = {"max-envelope", "envelope_bytes", "bytes", "a body's part outside its bulk arrays",
                        1 << 30, 4 << 20},
    [LIMIT_DEPTH] = {"max-depth", "depth", "levels", "nesting in a body", 512, 64},
    [LIMIT_ROWS] = {"max-rows", "rows", "rows", "one table, or the norms of one request", 1ULL << 48, 1 << 28},
    [LIMIT_DIAGRAM_ROWS] = {"max-diagram-rows", "diagram_rows", "threads", "one diagram", 1 << 20, 1 << 16},
    [LIMIT_CHECK_THREADS] = {"max-check-threads", "check_threads", "threads",
                             "one check, or one search of users' code", 1ULL << 48, 1ULL << 36},
    [LIMIT_STEPS] = {"max-steps", "steps", "steps", "one thread of users' code", 1 << 30, 1 << 24},
    [LIMIT_PROBE_WARPS] = {"max-probe-warps", "probe_warps", "warps", "the launch of one probe", 1ULL << 40,
                           1 << 26},
    [LIMIT_COMPILE_TIME] = {"max-compile-time", "compile_seconds", "seconds", "CPU time of one compile", 3600,
                            20},
    [LIMIT_COMPILE_MEMORY] = {"max-compile-memory", "compile_memory_bytes", "bytes", "memory of one compile",
                              1ULL << 40, 2ULL << 30},
    [LIMIT_COMPUTE] = {"max-compute", "compute_ms", "ms", "one request's computing", 1ULL << 40, 120000},
    [LIMIT_HOST_MEMORY] = {"max-host-memory", "host_memory_bytes", "bytes",
                           "host memory of all requests; half of the host's or cgroup's", 1ULL << 50, 0},
    [LIMIT_DEVICE_MEMORY] = {"max-device-memory", "device_memory_percent", "percent",
                             "each GPU's memory, for all requests", 100, 25},
    [LIMIT_CONNECTIONS] = {"max-connections", "connections", "connections", "open connections", 1 << 20, 4096},
    [LIMIT_USER_REQUESTS] = {"max-user-requests", "user_requests", "requests", "one user's requests in flight",
                             1 << 20, 64},
    [LIMIT_USER_JOBS] = {"max-user-jobs", "user_jobs", "jobs",
                         "one user's checks, compiles and probes at once; more wait their turn", 1 << 20, 4},
    [LIMIT_USER_MEMORY] = {"max-user-memory", "user_memory_percent", "percent",
                           "one user's part of the limits on host and device memory", 100, 50},
};

bool limit_explain(problem *fault, limit_id id) {
    problem_add(fault, " The limit is %" PRIu64 " %s (--%s).", limits[id].value, limits[id].unit,
                limits[id].flag);
    return false;
}
