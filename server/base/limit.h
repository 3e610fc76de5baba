// The limits on requests. Flags, /v1/devices and refusals all come from this table.
#ifndef GRIDLENS_BASE_LIMIT_H
#define GRIDLENS_BASE_LIMIT_H

#include "base/problem.h"

typedef enum {
    LIMIT_BODY,
    LIMIT_ENVELOPE,
    LIMIT_DEPTH,
    LIMIT_ROWS,
    LIMIT_DIAGRAM_ROWS,
    LIMIT_CHECK_THREADS,
    LIMIT_STEPS,
    LIMIT_PROBE_WARPS,
    LIMIT_COMPILE_TIME,
    LIMIT_COMPILE_MEMORY,
    LIMIT_COMPUTE,
    LIMIT_HOST_MEMORY,
    LIMIT_DEVICE_MEMORY,
    LIMIT_CONNECTIONS,
    LIMIT_USER_REQUESTS,
    LIMIT_USER_JOBS,
    LIMIT_USER_MEMORY,
    LIMIT_COUNT
} limit_id;

typedef struct {
    const char *flag; // without its dashes
    const char *name; // in /v1/devices
    const char *unit;
    const char *help;
    uint64_t highest; // that the flag takes
    uint64_t value;
} limit;

// Set at start-up, and only read once threads exist.
extern limit limits[LIMIT_COUNT];

static inline uint64_t limit_of(limit_id id) {
    return limits[id].value;
}

// Adds a sentence that names the limit to a problem. Returns false.
bool limit_explain(problem *fault, limit_id id);

#endif
