// One user's part of the server: requests in flight, memory, and turns on the workers.
#ifndef GRIDLENS_BASE_SHARE_H
#define GRIDLENS_BASE_SHARE_H

#include "base/problem.h"

#include <stdatomic.h>
#include <sys/queue.h>

enum { SHARE_NAME_BYTES = 65, SHARE_BUDGETS = 65 };

// Lasts as long as the process. Any thread may use one.
typedef struct share {
    char name[SHARE_NAME_BYTES];
    atomic_uint requests;
    _Atomic uint64_t held[SHARE_BUDGETS]; // of each budget, by its number
    _Atomic uint64_t ended, refused;      // requests, and those of them that were past the share
    unsigned jobs;
    struct share *older;

    // These are pipeline.c's, under its lock.
    TAILQ_HEAD(, pipeline) lines; // that have a task waiting
    TAILQ_ENTRY(share) turn;
    double served_ms;
} share;

// All callers who have no name. Since they may be many people, only the limits of the whole server bind them.
extern share share_of_unnamed;

// Whom this thread works for. Memory and tasks are charged to it, and a task runs for whoever gave it.
extern _Thread_local share *share_current;

static inline bool share_is_limited(const share *user) {
    return user != &share_of_unnamed;
}

// Finds a user's share, or makes it. NULL without memory.
share *share_named(const char *name);

// The others follow through `older`.
share *share_newest(void);

// Counts a request in, unless the user has too many in flight.
bool share_enter(share *user, problem *fault);
void share_leave(share *user);

// Waits until the user may begin one more long job. False if the job is abandoned first.
bool share_begin_job(share *user, const atomic_bool *is_abandoned);
void share_end_job(share *user);

#endif
