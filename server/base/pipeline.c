#include "base/pipeline.h"

#include "base/clock.h"

#include <pthread.h>
#include <stdlib.h>

// One lock for all: a task is about a megabyte of work, so it is seldom contended.
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t given = PTHREAD_COND_INITIALIZER, finished = PTHREAD_COND_INITIALIZER;
static TAILQ_HEAD(task_queue, task) queue = TAILQ_HEAD_INITIALIZER(queue);
static pthread_t *threads;
static unsigned thread_count;
static bool stopping;

// Called with the lock, which it drops while the task runs.
static void run(task *work) {
    if (work->state == TASK_WAITING)
        TAILQ_REMOVE(&queue, work, waiting);
    work->state = TASK_RUNNING;
    pthread_mutex_unlock(&lock);
    work->started_at = clock_ms();
    work->run(work);
    work->ended_at = clock_ms();
    pthread_mutex_lock(&lock);
    work->state = TASK_DONE;
    pthread_cond_broadcast(&finished);
    pipeline *line = work->line;
    if (line->wake && line->oldest == work) {
        void (*wake)(void *) = line->wake;
        void *context = line->wake_context;
        line->wake = NULL;
        pthread_mutex_unlock(&lock);
        wake(context);
        pthread_mutex_lock(&lock);
    }
}

static void *serve(void *unused) {
    (void)unused;
    pthread_mutex_lock(&lock);
    while (!stopping) {
        if (TAILQ_EMPTY(&queue))
            pthread_cond_wait(&given, &lock);
        else
            run(TAILQ_FIRST(&queue));
    }
    pthread_mutex_unlock(&lock);
    return NULL;
}

bool workers_start(unsigned count) {
    stopping = false;
    threads = calloc(count, sizeof *threads);
    while (threads && thread_count < count && pthread_create(&threads[thread_count], NULL, serve, NULL) == 0)
        pthread_setname_np(threads[thread_count++], "worker");
    return thread_count == count;
}

void workers_stop(void) {
    pthread_mutex_lock(&lock);
    stopping = true;
    pthread_cond_broadcast(&given);
    pthread_mutex_unlock(&lock);
    while (thread_count > 0)
        pthread_join(threads[--thread_count], NULL);
    free(threads);
    threads = NULL;
}

unsigned workers_count(void) {
    return thread_count;
}

// Called with the lock.
static void append(pipeline *line, task *work) {
    *(line->oldest ? &line->newest->next : &line->oldest) = work;
    line->newest = work;
    line->length++;
}

static void *serve_one(void *work) {
    pthread_mutex_lock(&lock);
    run(work);
    pthread_mutex_unlock(&lock);
    return NULL;
}

bool pipeline_spawn(pipeline *line, task *work) {
    *work = (task){.run = work->run, .given_at = clock_ms(), .state = TASK_RUNNING, .line = line};
    pthread_t thread;
    pthread_mutex_lock(&lock);
    bool ok = pthread_create(&thread, NULL, serve_one, work) == 0;
    if (ok)
        append(line, work);
    pthread_mutex_unlock(&lock);
    return ok && pthread_detach(thread) == 0;
}

void pipeline_keep(pipeline *line, task *work) {
    *work = (task){.run = work->run, .given_at = clock_ms(), .line = line};
    pthread_mutex_lock(&lock);
    append(line, work);
    TAILQ_INSERT_TAIL(&queue, work, waiting);
    pthread_mutex_unlock(&lock);
}

void pipeline_give(pipeline *line, task *work) {
    pipeline_keep(line, work);
    pthread_cond_signal(&given);
}

static task *take(pipeline *line, bool waits) {
    task *oldest = line->oldest;
    if (!oldest)
        return NULL;
    pthread_mutex_lock(&lock);
    if (waits && oldest->state == TASK_WAITING)
        run(oldest);
    while (waits && oldest->state != TASK_DONE)
        pthread_cond_wait(&finished, &lock);
    bool done = oldest->state == TASK_DONE;
    if (done) {
        line->oldest = oldest->next;
        line->length--;
    }
    pthread_mutex_unlock(&lock);
    return done ? oldest : NULL;
}

task *pipeline_poll(pipeline *line) {
    return take(line, false);
}

task *pipeline_wait(pipeline *line) {
    return take(line, true);
}

task *pipeline_abandon(pipeline *line) {
    if (!line->oldest)
        return NULL;
    pthread_mutex_lock(&lock);
    for (task *work = line->oldest; work; work = work->next) {
        if (work->state == TASK_WAITING) {
            TAILQ_REMOVE(&queue, work, waiting);
            work->state = TASK_DONE;
        }
    }
    pthread_mutex_unlock(&lock);
    return take(line, true);
}

void pipeline_notify(pipeline *line, void (*wake)(void *context), void *context) {
    pthread_mutex_lock(&lock);
    bool ready = line->oldest->state == TASK_DONE;
    line->wake = ready ? NULL : wake;
    line->wake_context = context;
    pthread_mutex_unlock(&lock);
    if (ready)
        wake(context);
}
