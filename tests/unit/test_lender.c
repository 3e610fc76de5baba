// Who gets which context. The contexts are blank, so it needs no GPU.
#include "support.h"

#include "pool/lender.h"

#include <poll.h>

typedef struct {
    pthread_t thread;
    lender *from;
    pool_lane lane;
} borrowing;

static void *borrow(void *context) {
    const borrowing *own = context;
    return lender_take(own->from, own->lane);
}

// Returns once it stands at the end of the line in which it should.
static void begin_to_wait(borrowing *own, pool_lane line) {
    lender *from = own->from;
    const void *end = from->lanes[line].waiting.stqh_last;
    assert_int_equal(pthread_create(&own->thread, NULL, borrow, own), 0);
    for (bool has_joined = false; !has_joined; poll(NULL, 0, 1)) {
        pthread_mutex_lock(&from->lock);
        has_joined = from->lanes[line].waiting.stqh_last != end;
        pthread_mutex_unlock(&from->lock);
    }
}

static void assert_goes_to(borrowing *own, pool_context *context) {
    void *taken = NULL;
    lender_return(own->from, context);
    pthread_join(own->thread, &taken);
    assert_ptr_equal(taken, context);
}

static void a_lone_context_serves_urgent_work_first_and_the_rest_in_order(void **state) {
    (void)state;
    lender from;
    pool_context only = {.lane = POOL_PIECES};
    lender_init(&from);
    lender_stock(&from, &only);
    assert_ptr_equal(lender_take(&from, POOL_PIECES), &only);
    borrowing piece = {.from = &from, POOL_PIECES}, later = piece, urgent = {.from = &from, POOL_URGENT};
    begin_to_wait(&piece, POOL_PIECES);
    begin_to_wait(&later, POOL_PIECES);
    begin_to_wait(&urgent, POOL_URGENT);
    assert_goes_to(&urgent, &only);
    assert_goes_to(&piece, &only);
    assert_goes_to(&later, &only);
    assert_int_equal(from.lent, 1);
    lender_return(&from, &only);
    assert_int_equal(from.lent, 0);
    lender_destroy(&from);
}

static void waiting_long_work_leaves_the_other_lanes_alone(void **state) {
    (void)state;
    lender from;
    pool_context contexts[POOL_LANES] = {0};
    lender_init(&from);
    for (int lane = 0; lane < POOL_LANES; lane++) {
        contexts[lane].lane = (pool_lane)lane;
        lender_stock(&from, &contexts[lane]);
    }
    assert_ptr_equal(lender_take(&from, POOL_LONG), &contexts[POOL_LONG]);
    borrowing sweep = {.from = &from, POOL_LONG}, piece = {.from = &from, POOL_PIECES};
    begin_to_wait(&sweep, POOL_LONG);
    assert_ptr_equal(lender_take(&from, POOL_URGENT), &contexts[POOL_URGENT]);
    assert_ptr_equal(lender_take(&from, POOL_URGENT), &contexts[POOL_PIECES]);
    begin_to_wait(&piece, POOL_PIECES);
    lender_return(&from, &contexts[POOL_URGENT]);
    assert_int_equal(from.lent, 2);
    assert_goes_to(&piece, &contexts[POOL_PIECES]);
    assert_goes_to(&sweep, &contexts[POOL_LONG]);
    lender_destroy(&from);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_lone_context_serves_urgent_work_first_and_the_rest_in_order),
        cmocka_unit_test(waiting_long_work_leaves_the_other_lanes_alone)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
