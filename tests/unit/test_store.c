#include "support.h"

static void assert_holds(store *values, const char *text) {
    char held[16] = "";
    problem fault;
    assert_true(values->home->run->copy(values->home, held, values->data, strlen(text), &fault));
    assert_string_equal(held, text);
}

static void values_survive_growth_and_a_move_to_the_cpu(void **backend_name) {
    backend *home = support_backend(*backend_name);
    store values;
    problem fault;
    store_init(&values);
    assert_true(store_move(&values, home, &fault) && store_write(&values, 0, "kept", 4, 0, &fault));
    assert_true(store_write(&values, 5 << 20, "far", 3, 0, &fault));
    assert_holds(&values, "kept");
    assert_true(store_move(&values, backends_cpu(), &fault));
    assert_holds(&values, "kept");
    assert_memory_equal(values.data + (5 << 20), "far", 3);
    store_free(&values);
    assert_int_equal(home->requests, 0);
}

static void a_full_budget_refuses_for_now_and_a_small_one_for_good(void **backend_name) {
    backend *home = support_backend(*backend_name);
    uint64_t capacity = home->memory->capacity;
    home->memory->capacity = 4096;
    store first, second;
    problem fault;
    store_init(&first);
    store_init(&second);
    assert_true(store_move(&first, home, &fault) && store_move(&second, home, &fault));
    assert_true(store_write(&first, 3000, "a", 1, 1 << 20, &fault));
    assert_false(store_write(&second, 3000, "b", 1, 0, &fault));
    assert_int_equal(fault.code, PROBLEM_UNAVAILABLE);
    assert_false(store_write(&second, 5000, "b", 1, 0, &fault));
    assert_int_equal(fault.code, PROBLEM_TOO_MUCH_WORK);
    store_free(&first);
    assert_true(store_write(&second, 3000, "b", 1, 0, &fault));
    store_free(&second);
    home->memory->capacity = capacity;
}

static void auto_leaves_a_gpu_that_has_no_room(void **state) {
    (void)state;
    backend *gpu = support_backend("gpu");
    uint64_t capacity = gpu->memory->capacity;
    gpu->memory->capacity = 4096;
    store values;
    problem fault;
    store_init(&values);
    values.may_leave = true;
    assert_true(store_move(&values, gpu, &fault) && store_write(&values, 0, "kept", 4, 0, &fault));
    assert_ptr_equal(values.home, gpu);
    assert_true(store_write(&values, 5000, "far", 3, 0, &fault));
    assert_ptr_equal(values.home, backends_cpu());
    assert_holds(&values, "kept");
    store_free(&values);
    gpu->memory->capacity = capacity;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_BOTH_BACKENDS(values_survive_growth_and_a_move_to_the_cpu),
        ON_BOTH_BACKENDS(a_full_budget_refuses_for_now_and_a_small_one_for_good),
        cmocka_unit_test(auto_leaves_a_gpu_that_has_no_room),
    };
    return cmocka_run_group_tests(tests, support_start, support_stop);
}
