// The compiler's process: its confinement, its limits, and its sharing among threads.
#include "compiling.h"

#include "base/limit.h"

#include <errno.h>
#include <pthread.h>
#include <seccomp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#define SECRET "swordfish"

static void a_private_file_seems_not_to_exist(void **state) {
    (void)state;
    char path[] = "/tmp/gridlens-private-XXXXXX", source[512];
    int file = mkstemp(path);
    assert_true(write(file, SECRET ";\n", strlen(SECRET) + 2) > 0);
    close(file);
    static const char *const prefixes[] = {"", "../../../../../../../../../../../.."};
    problem faults[COUNT_OF(prefixes)];
    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        snprintf(source, sizeof source, "#include \"%s%s\"\n" FILL, prefixes[i], path);
        faults[i] = refusal(source, NULL);
    }
    snprintf(source, sizeof source, "#if !__has_include(\"%s\")\n" FILL "#endif\n", path);
    assert_compiles_to(source, NULL, "fill");
    unlink(path);
    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        assert_holds(faults[i].detail, "open source file");
        assert_null(strstr(faults[i].detail, SECRET));
    }
}

static void assert_bomb_is_stopped_by(limit_id id, uint64_t value) {
    buffer source = {0};
    buffer_add_string(&source, "#define SAME(x) x\n#define M0 + 1\n");
    for (int i = 1; i <= 40; i++)
        buffer_print(&source, "#define M%d M%d M%d\n", i, i - 1, i - 1);
    buffer_add_string(&source, "__global__ void k(int *x) { *x = SAME(M40); }");
    uint64_t before = limits[id].value;
    limits[id].value = value;
    problem fault = refusal(source.data, NULL);
    limits[id].value = before;
    buffer_free(&source);
    assert_holds(fault.detail, limits[id].flag);
    assert_int_equal(fault.code, PROBLEM_TOO_MUCH_WORK);
    assert_compiles_to(FILL, NULL, "fill");
}

static void a_macro_bomb_meets_a_limit_and_the_next_compile_works(void **state) {
    (void)state;
    assert_bomb_is_stopped_by(LIMIT_COMPILE_TIME, 1);
    assert_bomb_is_stopped_by(LIMIT_COMPILE_MEMORY, 32 << 20);
}

typedef struct {
    pthread_t thread;
    int number, successes;
} client;

enum { CLIENTS = 6, COMPILES_EACH = 4 };

static void *compile_own_kernels(void *argument) {
    client *self = argument;
    for (int i = 0; i < COMPILES_EACH; i++) {
        char name[32], source[128];
        snprintf(name, sizeof name, "k%d_%d", self->number, i);
        snprintf(source, sizeof source, "extern \"C\" __global__ void %s() { %s }", name, i % 2 ? "lost;" : "");
        compiled_code code = {0};
        problem fault;
        bool ok = compiler_compile_kernel(source, NULL, &code, &fault);
        self->successes += i % 2
                               ? !ok && fault.code == PROBLEM_COMPILE_ERROR
                               : ok && strcmp(code.symbol.data, name) == 0 && strstr(code.optimised.data, name);
        compiled_code_free(&code);
    }
    return NULL;
}

static void threads_each_get_their_own_result(void **state) {
    (void)state;
    client clients[CLIENTS] = {0};
    for (int i = 0; i < CLIENTS; i++) {
        clients[i].number = i;
        assert_int_equal(pthread_create(&clients[i].thread, NULL, compile_own_kernels, &clients[i]), 0);
    }
    for (int i = 0; i < CLIENTS; i++)
        pthread_join(clients[i].thread, NULL);
    for (int i = 0; i < CLIENTS; i++)
        assert_int_equal(clients[i].successes, COMPILES_EACH);
}

static void a_compiler_that_dies_is_started_again(void **state) {
    (void)state;
    assert_compiles_to(FILL, NULL, "fill");
    FILE *children = fopen("/proc/thread-self/children", "r");
    if (!children)
        skip();
    char line[64] = "";
    assert_non_null(fgets(line, sizeof line, children));
    fclose(children);
    pid_t compiler = (pid_t)strtol(line, NULL, 10); // this program's only child
    assert_true(compiler > 0);
    assert_int_equal(kill(compiler, SIGKILL), 0);
    assert_compiles_to(FILL, NULL, "fill");
}

// A filter binds only the thread that loads it, and the processes that the thread starts.
static void *open_without_call(void *call) {
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOSYS), *(int *)call, 0);
    if (*(int *)call == SCMP_SYS(seccomp)) // the older way to load a filter
        seccomp_rule_add(filter, SCMP_ACT_ERRNO(EINVAL), SCMP_SYS(prctl), 1,
                         SCMP_A0(SCMP_CMP_EQ, PR_SET_SECCOMP, 0));
    if (seccomp_load(filter) == 0)
        compiler_open();
    seccomp_release(filter);
    return NULL;
}

// Starts the compiler as on a system that lacks a call.
static void reopen_without(int call) {
    pthread_t thread;
    compiler_close();
    assert_int_equal(pthread_create(&thread, NULL, open_without_call, &call), 0);
    pthread_join(thread, NULL);
}

static void without_landlock_headers_work_and_files_stay_private(void **state) {
    reopen_without(SCMP_SYS(landlock_create_ruleset));
    assert_compiles_to("#include <cooperative_groups.h>\n#include <cuda_fp16.h>\n" FILL, NULL, "fill");
    a_private_file_seems_not_to_exist(state);
}

static void without_seccomp_code_is_refused(void **state) {
    (void)state;
    reopen_without(SCMP_SYS(seccomp));
    problem fault = refusal(FILL, NULL);
    assert_int_equal(fault.code, PROBLEM_UNAVAILABLE);
    assert_holds(fault.detail, "seccomp");
}

int main(void) {
    const struct CMUnitTest tests[] = {WITH_COMPILER(a_private_file_seems_not_to_exist),
                                       WITH_COMPILER(a_macro_bomb_meets_a_limit_and_the_next_compile_works),
                                       WITH_COMPILER(threads_each_get_their_own_result),
                                       WITH_COMPILER(a_compiler_that_dies_is_started_again),
                                       WITH_COMPILER(without_landlock_headers_work_and_files_stay_private),
                                       WITH_COMPILER(without_seccomp_code_is_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
