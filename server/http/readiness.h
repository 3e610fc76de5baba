// Where the serving process is in its life. Any thread may ask or tell.
#ifndef GRIDLENS_HTTP_READINESS_H
#define GRIDLENS_HTTP_READINESS_H

#include "base/problem.h"

// In the order in which they can follow each other.
typedef enum {
    READINESS_STARTING,
    READINESS_READY,
    READINESS_GPU_LOST, // it serves on the CPU, but an earlier process had a GPU
    READINESS_FAULTED,
    READINESS_STOPPING,
} readiness;

readiness readiness_now(void);

// Never goes back.
void readiness_advance(readiness state);

// Fails with the reason unless the state is READINESS_READY.
bool readiness_check(problem *fault);

#endif
