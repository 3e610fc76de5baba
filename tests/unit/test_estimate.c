// Auto's estimate of the CPU, which a daemon makes only where it has a GPU. It counts steps and reads no clock.
#include "compiling.h"

#include "engine/code/sweep_survey.h"

#define COMPILE_MS 300.0 // past which auto takes the GPU

typedef struct {
    const char *loop; // it may use t, b, n and table, and adds to sum
    uint64_t blocks, lanes;
    int64_t n;
    uint8_t role; // of the accesses, besides SEE_COUNTED
    bool unrolls_all, is_stepwise;
} loop_job;

typedef struct {
    subject about;
    inquiry run;
    loop_job asked;
    double ms;
} estimator;

static void estimate(void *context) {
    estimator *own = context;
    const char *code = arena_print(&own->about.memory,
                                   "static __device__ unsigned table[1 << 20];\n"
                                   "unsigned t = threadIdx.x, b = blockIdx.x, sum = 0;\n%s\ntable[0] = sum;",
                                   own->asked.loop);
    subject_of_formula(&own->about, code, "t", &(compiler_parameter){"n", false}, &own->asked.n, 1, 1);
    inquiry *run = &own->run;
    inquiry_open(run, &own->about, own->about.code, 0);
    const bool *sites = inquiry_choose_accesses(run);
    uint8_t *roles = memset(sweep_choose_roles(run), SEE_COUNTED | own->asked.role, run->code->sites.count);
    const sweep wanted = {run,
                          "tally",
                          sites,
                          roles,
                          0,
                          run->blocks,
                          .effort = 1,
                          .is_stepwise = own->asked.is_stepwise,
                          .unrolls_all = own->asked.unrolls_all};
    own->ms = sweep_estimate(&wanted, slice_make(&run->stage, run->code, sites, false)).cpu_ms;
}

static void assert_outlasts_a_compile(loop_job asked, bool does) {
    work job = {0};
    estimator own = {{&job, .launch = {.grid = {asked.blocks, 1, 1}, .block = {asked.lanes, 1, 1}}},
                     .asked = asked};
    problem fault;
    if (!arena_try(&own.about.memory, estimate, &own, &fault))
        fail_msg("%s", fault.detail);
    inquiry_close(&own.run);
    subject_free(&own.about);
    if (!(does ? own.ms > COMPILE_MS : own.ms < COMPILE_MS))
        fail_msg("%g ms with n = %d for: %s", own.ms, (int)asked.n, asked.loop);
}

// Each job has some 10^10 accesses that are taken one by one. With a thousandth of the rounds it is quick.
static void assert_is_long(loop_job asked) {
    assert_outlasts_a_compile(asked, true);
    asked.n /= 1000;
    assert_outlasts_a_compile(asked, false);
}

#define EVEN "for (int i = 0; i < n; i++) sum += table[t + i];"
#define BENT "for (int i = 0; i < n; i++) sum += table[(t + i * i) % 4096];"

static void loops_that_leap_are_left_to_the_cpu(void **state) {
    (void)state;
    assert_outlasts_a_compile((loop_job){EVEN, 1024, 256, .n = 40000}, false);
    assert_outlasts_a_compile((loop_job){EVEN, 1 << 18, 1, .n = 40000}, false);
}

static void long_loops_of_few_blocks_count_to_their_end(void **state) {
    (void)state;
    assert_is_long((loop_job){BENT, 64, 256, .n = 500000});
    assert_is_long((loop_job){"for (int j = 0; j < n; j++) for (int i = 0; i < 64; i++) sum += table[i * i];",
                              64, 256, .n = 8000});
    assert_is_long((loop_job){"for (unsigned i = t, j = 0; j < n; j += i >> 31) "
                              "sum += table[(i = i * 1664525 + 1013904223) >> 16];",
                              64, 256, .n = 200000});
    assert_is_long((loop_job){EVEN BENT, 64, 256, .n = 400000});
}

static void a_leap_that_the_pass_cannot_make_is_not_counted_on(void **state) {
    (void)state;
    assert_is_long((loop_job){"for (int i = 0; i < n; i++) sum += table[i * (b % 8)];", 8192, 32, .n = 40000});
    assert_is_long((loop_job){EVEN, 1024, 256, 40000, .is_stepwise = true});
}

static void rounds_that_an_observer_unrolls_count(void **state) {
    (void)state;
    assert_is_long((loop_job){"for (int i = 0; i < n; i++) table[t + i] = 1;", 1024, 256, .n = 40000});
    assert_is_long((loop_job){"for (int i = 0; i < n; i++) sum += table[-1 - i];", 1024, 256, .n = 40000});
    assert_is_long((loop_job){EVEN, 1024, 256, 40000, .unrolls_all = true});
    assert_is_long((loop_job){EVEN, 1024, 256, 40000, .role = SEE_SOUGHT});
    assert_is_long((loop_job){EVEN, 1 << 18, 1, 40000, .role = SEE_SIGNED});
}

static void idle_blocks_do_not_stand_for_the_first(void **state) {
    (void)state;
    assert_is_long((loop_job){"if (b < 1024) " BENT, 100000, 256, .n = 40000});
    assert_outlasts_a_compile((loop_job){"if (b == 0) " BENT, 100000, 256, .n = 4000}, false);
}

int main(void) {
    const struct CMUnitTest tests[] = {WITH_COMPILER(loops_that_leap_are_left_to_the_cpu),
                                       WITH_COMPILER(long_loops_of_few_blocks_count_to_their_end),
                                       WITH_COMPILER(a_leap_that_the_pass_cannot_make_is_not_counted_on),
                                       WITH_COMPILER(rounds_that_an_observer_unrolls_count),
                                       WITH_COMPILER(idle_blocks_do_not_stand_for_the_first)};
    return cmocka_run_group_tests(tests, support_start, support_stop);
}
