// Every kind of generated kernel compiles, which needs no GPU. tests/api/test_sweeps.py runs them.
#include "compiling.h"

#include "core/sweep.h"
#include "engine/code/subject.h"
#include "ptx/generate.h"

// With a loop, a shuffle, a vote, a local array, given values, floats, a division and a barrier.
static const char busy_code[] = "static __device__ const int steps[] = {3, 1, 4};\n"
                                "int i = threadIdx.x, a[4];\n"
                                "for (int j = 0; j < n; j++) a[(i + j) % 4] = steps[j % 3];\n"
                                "__syncthreads();\n"
                                "i = __shfl_xor_sync(~0u, i, 1) + __ballot_sync(~0u, i & 1);";

static void assert_assembles(subject *about, const char *observer, bool is_walk, const char *target) {
    const program *code = about->code;
    bool *sites = ARENA_NEW(&about->memory, bool, code->sites.count);
    uint8_t *roles = ARENA_NEW(&about->memory, uint8_t, code->sites.count);
    memset(sites, true, code->sites.count);
    memset(roles, UINT8_MAX, code->sites.count);
    kernel_design design = {
        slice_make(&about->memory, code, sites, false), observer, roles, is_walk, {1, 4, 0, 3, 2, 5}};
    assert_int_equal(design.steps->has_loops && design.steps->crosses_lanes && design.steps->local_bytes,
                     !is_walk);
    buffer cubin = {0};
    if (!compiler_assemble(generate_kernel(&about->memory, &design), target, &cubin, about->memory.fault))
        fail_msg("%s: %s", observer, about->memory.fault->detail);
    assert_memory_equal(cubin.data, "\177ELF", 4);
    buffer_free(&cubin);
}

static void assemble_walk(void *about) {
    subject_of_scheme(about, 1);
    assert_assembles(about, "tally", true, "sm_75");
}

static void assemble_lockstep(void *about) {
    subject_of_formula(about, busy_code, "a[i % 4] / n + (int)sqrtf(i)", &(compiler_parameter){"n", false},
                       &(int64_t){4}, 1, 1);
    assert_assembles(about, "tally", false, "sm_75");
    assert_assembles(about, "tally", false, "sm_90");
    assert_assembles(about, "claims", false, "sm_80");
    assert_assembles(about, "scout", false, "sm_100");
    assert_assembles(about, "traffic", false, "sm_120");
}

static void assert_succeeds(void (*steps)(void *about)) {
    work job = {0};
    subject about = {&job, .launch = {{1, 1, 1}, {1, 1, 1}}};
    problem fault;
    if (!arena_try(&about.memory, steps, &about, &fault))
        fail_msg("%s", fault.detail);
    subject_free(&about);
}

static void a_walk_compiles(void **state) {
    (void)state;
    assert_succeeds(assemble_walk);
}

static void each_observer_compiles_with_each_kind_of_step(void **state) {
    (void)state;
    assert_succeeds(assemble_lockstep);
}

int main(void) {
    const struct CMUnitTest tests[] = {WITH_COMPILER(a_walk_compiles),
                                       WITH_COMPILER(each_observer_compiles_with_each_kind_of_step)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
