#include "base/share.h"

#include "base/limit.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LOOK_UP_EVERY_NS = 50000000, NS_PER_SECOND = 1000000000 };

share share_of_unnamed = {.name = "-"};
_Thread_local share *share_current = &share_of_unnamed;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t job_ended = PTHREAD_COND_INITIALIZER;
static share *_Atomic newest = &share_of_unnamed;

share *share_named(const char *name) {
    pthread_mutex_lock(&lock);
    share *user = newest;
    while (user && strcmp(user->name, name) != 0)
        user = user->older;
    if (!user && (user = calloc(1, sizeof *user))) {
        snprintf(user->name, sizeof user->name, "%s", name);
        user->older = newest;
        newest = user;
    }
    pthread_mutex_unlock(&lock);
    return user;
}

share *share_newest(void) {
    return newest;
}

bool share_enter(share *user, problem *fault) {
    if (user->requests++ < limit_of(LIMIT_USER_REQUESTS) || !share_is_limited(user))
        return true;
    user->requests--;
    problem_set(fault, PROBLEM_OVER_SHARE, "You have too many requests in flight. Wait for one to end.");
    return limit_explain(fault, LIMIT_USER_REQUESTS);
}

void share_leave(share *user) {
    user->requests--;
}

// Whoever abandons a job does not know that it waits here, so the wait is short.
static void wait_for_a_job(void) {
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_nsec += LOOK_UP_EVERY_NS;
    until.tv_sec += until.tv_nsec / NS_PER_SECOND;
    until.tv_nsec %= NS_PER_SECOND;
    pthread_cond_timedwait(&job_ended, &lock, &until);
}

bool share_begin_job(share *user, const atomic_bool *is_abandoned) {
    pthread_mutex_lock(&lock);
    while (share_is_limited(user) && user->jobs >= limit_of(LIMIT_USER_JOBS) && !*is_abandoned)
        wait_for_a_job();
    bool begins = !*is_abandoned;
    user->jobs += begins;
    pthread_mutex_unlock(&lock);
    return begins;
}

void share_end_job(share *user) {
    pthread_mutex_lock(&lock);
    user->jobs--;
    pthread_cond_broadcast(&job_ended);
    pthread_mutex_unlock(&lock);
}
