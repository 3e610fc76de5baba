#include "support.h"

#include "base/share.h"

#include <semaphore.h>

typedef struct {
    task task;
    sem_t *gate; // to wait for, if any
    bool has_run;
} probe;

static void run_probe(task *self) {
    probe *own = (probe *)self;
    if (own->gate)
        sem_wait(own->gate);
    own->has_run = true;
}

static void post(void *semaphore) {
    sem_post(semaphore);
}

static void tasks_come_back_in_order_although_a_later_one_ends_first(void **state) {
    (void)state;
    sem_t gate, woken;
    sem_init(&gate, 0, 0);
    sem_init(&woken, 0, 0);
    pipeline line = {0}, other = {0};
    probe slow = {{.run = run_probe}, &gate, false}, quick = {{.run = run_probe}, NULL, false}, last = quick;
    pipeline_give(&line, &slow.task);
    pipeline_give(&line, &quick.task);
    pipeline_give(&other, &last.task);
    assert_ptr_equal(pipeline_wait(&other), &last);
    assert_null(pipeline_poll(&line));
    pipeline_notify(&line, post, &woken);
    assert_int_equal(sem_trywait(&woken), -1);
    sem_post(&gate);
    sem_wait(&woken);
    assert_ptr_equal(pipeline_poll(&line), &slow);
    assert_ptr_equal(pipeline_wait(&line), &quick);
    assert_null(pipeline_wait(&line));
    assert_true(slow.has_run && quick.has_run);
}

static void without_workers_a_waiter_runs_its_task_and_the_abandoned_never_run(void **state) {
    (void)state;
    workers_stop();
    pipeline line = {0};
    probe first = {{.run = run_probe}, NULL, false}, second = first;
    pipeline_give(&line, &first.task);
    pipeline_give(&line, &second.task);
    assert_ptr_equal(pipeline_wait(&line), &first);
    assert_ptr_equal(pipeline_abandon(&line), &second);
    assert_true(first.has_run);
    assert_false(second.has_run);
    assert_true(workers_start(2));
}

typedef struct {
    task task;
    char name;
    long busy_ns;
} turn;

static char turns_taken[16];

static void take_turn(task *self) {
    const turn *own = (turn *)self;
    turns_taken[strlen(turns_taken)] = own->name;
    nanosleep(&(struct timespec){0, own->busy_ns}, NULL);
}

// Gives three tasks to each of the pipelines a, b and c in that order, and then lets one worker run them all.
static void run_in_turns(share *const users[3], const long busy_ns[3]) {
    workers_stop();
    memset(turns_taken, 0, sizeof turns_taken);
    pipeline lines[3] = {0};
    turn turns[9];
    for (int i = 0; i < 9; i++) {
        share_current = users[i / 3];
        turns[i] = (turn){{.run = take_turn}, (char)('a' + i / 3), busy_ns[i / 3]};
        pipeline_give(&lines[i / 3], &turns[i].task);
    }
    share_current = &share_of_unnamed;
    assert_true(workers_start(1));
    for (int i = 0; i < 9; i++)
        while (!pipeline_poll(&lines[i / 3]))
            sched_yield();
}

static void one_users_requests_take_turns(void **state) {
    (void)state;
    share *ada = share_named("ada");
    run_in_turns((share *[]){ada, ada, ada}, (long[]){0, 0, 0});
    assert_string_equal(turns_taken, "abcabcabc");
}

static void a_user_with_short_tasks_passes_one_with_long_ones(void **state) {
    (void)state;
    share *bob = share_named("bob"), *cy = share_named("cy");
    run_in_turns((share *[]){bob, bob, cy}, (long[]){500000000, 0, 0});
    assert_string_equal(turns_taken, "acccbabab");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tasks_come_back_in_order_although_a_later_one_ends_first),
        cmocka_unit_test(without_workers_a_waiter_runs_its_task_and_the_abandoned_never_run),
        cmocka_unit_test(one_users_requests_take_turns),
        cmocka_unit_test(a_user_with_short_tasks_passes_one_with_long_ones),
    };
    return cmocka_run_group_tests(tests, support_start, support_stop);
}
