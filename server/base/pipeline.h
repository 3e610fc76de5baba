// Worker threads, and pipelines of tasks that run on them in any order and come back in the order they were
// given. One thread at a time drives a pipeline. A free worker goes to the user who has had the least of the
// workers' time, and that user's pipelines take turns.
#ifndef GRIDLENS_BASE_PIPELINE_H
#define GRIDLENS_BASE_PIPELINE_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/queue.h>

typedef struct pipeline pipeline;

// The first member of its owner's struct. The owner sets `run` and frees it after taking it back.
typedef struct task {
    void (*run)(struct task *self);
    double given_at, started_at, ended_at;
    enum { TASK_WAITING, TASK_RUNNING, TASK_DONE } state;
    pipeline *line;
    struct task *next;
} task;

// Starts zeroed.
struct pipeline {
    task *oldest, *newest;
    task *first_waiting; // those after it wait too
    struct share *user;
    TAILQ_ENTRY(pipeline) turn;
    size_t length;
    void (*wake)(void *context);
    void *wake_context;
};

bool workers_start(unsigned count);
void workers_stop(void); // once every pipeline is empty
unsigned workers_count(void);
size_t workers_waiting_tasks(void);

// Hands a task to the workers.
void pipeline_give(pipeline *line, task *work);

// Runs a task on a thread of its own, because it would keep a worker waiting. False if there is none to be had.
bool pipeline_spawn(pipeline *line, task *work);

// Adds a task that no worker is woken for, because the caller is about to run it through pipeline_wait.
void pipeline_keep(pipeline *line, task *work);

// Gives the oldest task if it is done, or else NULL.
task *pipeline_poll(pipeline *line);

// Gives the oldest task once it is done, running it here if no worker has begun. NULL if there is none.
task *pipeline_wait(pipeline *line);

// As pipeline_wait, but drops every task that has not begun: they come back without having run.
task *pipeline_abandon(pipeline *line);

// Calls `wake` once, from any thread, as soon as pipeline_poll would give a task.
void pipeline_notify(pipeline *line, void (*wake)(void *context), void *context);

#endif
