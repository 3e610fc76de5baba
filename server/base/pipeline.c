#include "base/pipeline.h"

#include "base/clock.h"
#include "base/share.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

// Computing gives way to the connections' threads, which answer the small requests.
enum { COMPUTING_NICENESS = 5 };

#define MOST_DEBT_MS 50.0

// One lock for all: a task is about a megabyte of work, so it is seldom contended.
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t given = PTHREAD_COND_INITIALIZER, finished = PTHREAD_COND_INITIALIZER;
static TAILQ_HEAD(, share) queue = TAILQ_HEAD_INITIALIZER(queue); // the users who have a task waiting
static double level_ms; // what the user who was picked last had been served
static size_t waiting_tasks;
static pthread_t *threads;
static unsigned thread_count;
static bool stopping;

// A user who returns is neither owed the time away nor held to much of the past. Called with the lock.
static void join_queue(pipeline *line) {
    share *user = line->user;
    if (TAILQ_EMPTY(&user->lines)) {
        TAILQ_INIT(&user->lines);
        TAILQ_INSERT_TAIL(&queue, user, turn);
        user->served_ms = MIN(MAX(user->served_ms, level_ms), level_ms + MOST_DEBT_MS);
    }
    TAILQ_INSERT_TAIL(&user->lines, line, turn);
}

// Takes a pipeline's first waiting task, and sends the pipeline to the back. Called with the lock.
static task *dequeue(pipeline *line) {
    share *user = line->user;
    task *work = line->first_waiting;
    waiting_tasks--;
    line->first_waiting = work->next;
    TAILQ_REMOVE(&user->lines, line, turn);
    if (line->first_waiting)
        TAILQ_INSERT_TAIL(&user->lines, line, turn);
    else if (TAILQ_EMPTY(&user->lines))
        TAILQ_REMOVE(&queue, user, turn);
    return work;
}

// Called with the lock.
static pipeline *next_in_turn(void) {
    share *neediest = TAILQ_FIRST(&queue);
    for (share *user = neediest; user; user = TAILQ_NEXT(user, turn))
        neediest = user->served_ms < neediest->served_ms ? user : neediest;
    if (!neediest)
        return NULL;
    level_ms = MAX(level_ms, neediest->served_ms);
    return TAILQ_FIRST(&neediest->lines);
}

// Called with the lock, which it drops while the task runs.
static void run(task *work) {
    bool has_waited = work->state == TASK_WAITING;
    share *user = share_current = work->line->user;
    work->state = TASK_RUNNING;
    pthread_mutex_unlock(&lock);
    work->started_at = clock_ms();
    work->run(work);
    work->ended_at = clock_ms();
    pthread_mutex_lock(&lock);
    user->served_ms += has_waited ? work->ended_at - work->started_at : 0;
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

// Linux keeps a niceness for each thread.
static void give_way(void) {
    setpriority(PRIO_PROCESS, (id_t)gettid(), getpriority(PRIO_PROCESS, (id_t)getpid()) + COMPUTING_NICENESS);
}

static void *serve(void *unused) {
    (void)unused;
    give_way();
    pthread_mutex_lock(&lock);
    while (!stopping) {
        pipeline *line = next_in_turn();
        if (line)
            run(dequeue(line));
        else
            pthread_cond_wait(&given, &lock);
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

size_t workers_waiting_tasks(void) {
    pthread_mutex_lock(&lock);
    size_t count = waiting_tasks;
    pthread_mutex_unlock(&lock);
    return count;
}

// Called with the lock.
static void append(pipeline *line, task *work) {
    line->user = share_current;
    *(line->oldest ? &line->newest->next : &line->oldest) = work;
    line->newest = work;
    line->length++;
}

static void *serve_one(void *work) {
    give_way();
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
    waiting_tasks++;
    if (!line->first_waiting) {
        line->first_waiting = work;
        join_queue(line);
    }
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
    if (waits && oldest == line->first_waiting)
        run(dequeue(line));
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
    while (line->first_waiting)
        dequeue(line)->state = TASK_DONE;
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
