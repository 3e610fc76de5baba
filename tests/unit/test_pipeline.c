#include "support.h"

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

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tasks_come_back_in_order_although_a_later_one_ends_first),
        cmocka_unit_test(without_workers_a_waiter_runs_its_task_and_the_abandoned_never_run),
    };
    return cmocka_run_group_tests(tests, support_start, support_stop);
}
