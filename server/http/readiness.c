#include "http/readiness.h"

#include <stdatomic.h>

static _Atomic readiness current;

readiness readiness_now(void) {
    return current;
}

void readiness_advance(readiness state) {
    for (readiness seen = current; seen < state && !atomic_compare_exchange_weak(&current, &seen, state);)
        continue;
}

bool readiness_check(problem *fault) {
    static const char *const reasons[] = {
        [READINESS_STARTING] = "The server is opening its devices.",
        [READINESS_GPU_LOST] = "The server has lost its GPU, and computes on the CPU until it is back.",
        [READINESS_FAULTED] = "A GPU has faulted, and a new process is taking over.",
        [READINESS_STOPPING] = "The server is stopping.",
    };
    readiness state = current;
    return state == READINESS_READY || problem_set(fault, PROBLEM_UNAVAILABLE, "%s", reasons[state]);
}
