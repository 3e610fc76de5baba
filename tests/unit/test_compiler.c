#include "support.h"

#include "base/limit.h"
#include "ptx/compiler.h"

#include <errno.h>
#include <pthread.h>
#include <seccomp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#define FILL "__global__ void fill(int *out) { out[threadIdx.x] = 1; }\n"
#define SECRET "swordfish"

static void assert_holds(const char *text, const char *part) {
    if (!text || !strstr(text, part))
        fail_msg("\"%s\" is not in: %s", part, text);
}

// The caller frees the result.
static compiled_code compile(const char *source, const char *kernel) {
    compiled_code code = {0};
    problem fault;
    if (!compiler_compile_kernel(source, kernel, &code, &fault))
        fail_msg("%s\n%s", fault.detail, source);
    return code;
}

static void assert_compiles_to(const char *source, const char *kernel, const char *symbol) {
    compiled_code code = compile(source, kernel);
    assert_holds(code.symbol.data, symbol);
    assert_holds(code.plain.data, code.symbol.data);
    assert_holds(code.optimised.data, code.symbol.data);
    compiled_code_free(&code);
}

static problem refusal(const char *source, const char *kernel) {
    compiled_code code = {0};
    problem fault;
    assert_false(compiler_compile_kernel(source, kernel, &code, &fault));
    assert_null(code.plain.data);
    return fault;
}

typedef struct {
    const char *first, *second; // source and kernel, or code and index
    const char *pointer;
    uint64_t line, column;
    const char *words;
} mistake;

static void assert_reported(const mistake *made, const problem *fault) {
    assert_holds(fault->detail, made->words);
    assert_int_equal(fault->code, PROBLEM_COMPILE_ERROR);
    assert_string_equal(fault->pointer, made->pointer);
    assert_int_equal(fault->place.line, made->line);
    assert_int_equal(fault->place.column, made->column);
}

static void assert_kernels_reported(const mistake *mistakes, size_t count) {
    for (size_t i = 0; i < count; i++) {
        problem fault = refusal(mistakes[i].first, mistakes[i].second);
        assert_reported(&mistakes[i], &fault);
    }
}

static void assert_formulas_reported(const mistake *mistakes, size_t count) {
    for (size_t i = 0; i < count; i++) {
        compiled_code code = {0};
        problem fault;
        assert_false(compiler_compile_formula(mistakes[i].first, mistakes[i].second, NULL, 0, &code, &fault));
        assert_reported(&mistakes[i], &fault);
    }
}

static void a_kernel_comes_plain_and_optimised(void **state) {
    (void)state;
    compiled_code code = compile(FILL, NULL);
    assert_string_equal(code.symbol.data, "_Z4fillPi");
    assert_holds(code.plain.data, ".target sm_90, debug");
    assert_holds(code.plain.data, " \"" COMPILER_SOURCE_NAME "\"");
    assert_holds(code.optimised.data, "st.global");
    assert_holds(code.optimised.data, ".loc");
    compiled_code_free(&code);
}

static void a_formula_takes_its_parameters_and_stores_on_the_line_after_its_code(void **state) {
    (void)state;
    const compiler_parameter parameters[] = {{"out", false}, {"total", true}};
    compiled_code code = {0};
    problem fault;
    assert_true(compiler_compile_formula("int a[2] = {};\nif (out > total) return;\n", "a[2]; // past the end",
                                         parameters, 2, &code, &fault));
    assert_holds(code.plain.data, ".param .u32 gridlens_formula_param_1");
    assert_holds(code.plain.data, ".param .u64 gridlens_formula_param_2");
    assert_string_equal(code.symbol.data, "gridlens_formula");
    assert_int_equal(code.optimised.length, 0);
    assert_int_equal(code.subscript_count, 1);
    assert_int_equal(code.subscripts[0].line, 3);
    compiled_code_free(&code);
}

static void generated_code_becomes_a_cubin(void **state) {
    (void)state;
    buffer cubin = {0};
    problem fault;
    assert_true(compiler_assemble("extern \"C\" " FILL, "sm_90", &cubin, &fault));
    assert_memory_equal(cubin.data, "\177ELF", 4);
    assert_false(compiler_assemble(FILL, "sm_7", &cubin, &fault));
    buffer_free(&cubin);
}

static void the_kernel_is_found_however_it_is_declared(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {"static " FILL, NULL, "_Z4fillPi"},
        {"namespace {" FILL "}", NULL, "4fillEPi"},
        {"__global__ void fill(int *);\n" FILL, NULL, "_Z4fillPi"},
        {"#if 0\n__global__ void old() {}\n#endif\n" FILL, NULL, "_Z4fillPi"},
        {"#define KERNEL extern \"C\" __global__\nKERNEL void plain() {}", NULL, "plain"},
        {"#define MAKE(T) __global__ void of_##T(T *) {}\nMAKE(int)\nMAKE(char)\nint main() {}", "of_int",
         "_Z6of_intPi"},
        {FILL "namespace a { template <int N> __global__ void b() {} }", " a::b<3>\n", "_ZN1a1bILi3EEEvv"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_compiles_to(cases[i][0], cases[i][1], cases[i][2]);
}

static void pasted_code_finds_what_it_assumes(void **state) {
    (void)state;
    static const char *const sources[] = {
        "__global__ void k(uint8_t *x, uint n) { register int i = INT_MAX; assert(n); printf(\"%d\", i); }",
        "#include <math.h>\n__global__ void k(float *x, int n) { *x = sqrt(n) + pow(2, n) - INFINITY; }",
        "#include <algorithm>\n__global__ void k(int *x) { *x = std::min(1, 2) + std::is_signed_v<int>; }",
        "typedef unsigned long uint64_t;\nenum E : uint8_t { A };\n__global__ void k(uint64_t *x) { *x = A; }",
        "typedef int (*F)(int);\nconst int n(4);\n__global__ void k(F f, int *x) { int half = n; *x = half; }",
        "__global__ void k(const half *x, __nv_bfloat16 *y) { *y = __half2float(*x); }",
        "#include <cooperative_groups.h>\n__global__ void k() { cooperative_groups::this_grid().sync(); }",
        "#include <cub/cub.cuh>\n__global__ void k(int *x) { *x = cub::BlockReduce<int, 64>().Sum(*x); }"};
    for (size_t i = 0; i < COUNT_OF(sources); i++)
        assert_compiles_to(sources[i], NULL, "_Z1k");
}

static void a_whole_file_compiles_with_its_host_code(void **state) {
    (void)state;
    assert_compiles_to("#include <cuda_runtime.h>\n#include <iostream>\n#include <vector>\n"
                       "using namespace std;\n"
                       "#define CHECK(call) if ((call) != cudaSuccess) exit(1)\n"
                       "const int N = 1024;\n"
                       "struct Point { float x, y; };\n"
                       "struct Timer { cudaEvent_t start; Timer() : start{} { cudaEventCreate(&start); } };\n"
                       "vector<float> host(N);\n"
                       "ostream &operator<<(ostream &out, Point p) { return out << p.x; }\n"
                       "float sum(const vector<float> &all) { return all[0]; }\n"
                       "constexpr int rows(int n) { return n / 32; }\n"
                       "__global__ void add(Point *p) { float sum = rows(N); p->x = sum; }\n"
                       "void add(Point *p, int n) { add<<<1, n>>>(p); CHECK(cudaGetLastError()); }\n"
                       "int main() { Timer timer; add(nullptr, N); cout << sum(host) << endl; }\n",
                       NULL, "_Z3addP5Point");
}

static void copying_changes_nothing(void **state) {
    (void)state;
    static const char *const copies[] = {"\uFEFF\r\n__global__ void k(int *x) {\r\n  *x = 1;\r\n}\r\n",
                                         "\r__global__ void k(int *x) {\r  *x = 1;\r}",
                                         "\n__global__\u00A0void k(int *x) {\n\u00A0\u00A0*x = 1;\n}",
                                         "%%writefile it's.cu\n__global__ void k(int *x) {\n  *x = 1;\n}\n",
                                         "```cuda\n__global__ void k(int *x) {\n  *x = 1;\n}\n```\n"};
    compiled_code clean = compile("\n__global__ void k(int *x) {\n  *x = 1;\n}\n", NULL);
    for (size_t i = 0; i < COUNT_OF(copies); i++) {
        compiled_code copy = compile(copies[i], NULL);
        assert_string_equal(copy.plain.data, clean.plain.data);
        compiled_code_free(&copy);
    }
    compiled_code_free(&clean);
}

static void a_kernels_error_names_the_place_and_the_cure(void **state) {
    (void)state;
    static const mistake mistakes[] = {
        {"int main() {\n}\n__global__ void k() {\n  /* \u00E9 */ lost;\n}", NULL, "/source", 4, 11,
         "identifier \"lost\" is undefined"},
        {"#line 50 \"other.cu\"\n__global__ void k() { lost; }", NULL, "/source", 2, 23, "\"lost\""},
        {"__global__ void k() {\n  if (1) {\n}\n", NULL, "/source", 3, 2, "expected a \"}\""},
        {"__global__ void k() { printf(\u201Chi\u201D); }", NULL, "/source", 1, 30, "typographic quote"},
        {"Try this:\n```\n" FILL "```", NULL, "/source", 1, 1, "Markdown"},
        {"#include \"common.h\"\n" FILL, NULL, "/source", 1, 20, "Remove the #include"},
        {"struct M { M() { cudaFree(0); } };\n__global__ void k(M m) {}", NULL, "/source", 1, 18, "host code"},
        {"struct S {};\n__global__ void k(S *s) {\n  std::min(*s, *s);\n}", NULL, "/source", 3, 1, "\"<\""},
        {"int main() {}", NULL, "/source", 0, 0, "no kernel"},
        {"__global__ void k();", "k", "/source", 0, 0, "does not define"},
        {FILL, "full", "/kernel", 0, 0, "The source has fill."},
        {FILL "namespace a { template <int N> __global__ void b() {} }", NULL, "/kernel", 0, 0,
         "fill, a::b<...>"},
        {"#define MAKE(k) __global__ void k() {}\nMAKE(one)\nMAKE(two)", NULL, "/kernel", 0, 0, "one, two"}};
    assert_kernels_reported(mistakes, COUNT_OF(mistakes));
}

static void a_formulas_error_names_its_field(void **state) {
    (void)state;
    static const mistake mistakes[] = {
        {"int i = 0;\nint j = threadidx.x;", "j", "/code", 2, 9, "\"threadidx\""},
        {"int i = 0;\n", "i + j", "/index", 1, 5, "\"j\" is undefined"},
        {NULL, "1 +\n  j", "/index", 2, 3, "`params`"},
        {"int i = 0", "i", "/code", 1, 10, "expected a \";\""},
        {"}", "0", "/code", 1, 2, "braces"},
        {NULL, "i = threadIdx.x", "/index", 1, 1, "what follows the ="},
        {NULL, "a[threadIdx.x]", "/index", 1, 1, "between the brackets"},
        {NULL, "blockidx.x", "/index", 1, 1, "Did you mean blockIdx?"},
        {"return 1;", "0", "/code", 1, 8, "belongs in `index`"},
        {NULL, FILL, "/index", 1, 17, "belongs in `source`"},
        {NULL, "0.5", "/index", 1, 1, "integral"},
        {NULL, " ", "/index", 0, 0, "empty"}};
    compiled_code code = {0};
    problem fault;
    assert_formulas_reported(mistakes, COUNT_OF(mistakes));
    assert_false(compiler_compile_formula(NULL, "0", &(compiler_parameter){"while", false}, 1, &code, &fault));
    assert_string_equal(fault.pointer, "/params/while");
}

static void an_unknown_type_is_named_at_its_place(void **state) {
    (void)state;
    static const mistake mistakes[] = {
        {"template <int N>\n__global__ void k(flaot *a) {}", "k<4>", "/source", 2, 19,
         "\"flaot\" is undefined. Did you mean float?"},
        {"template <class T>\n__global__ void __launch_bounds__(64) k(\n  Real &a, T b) {}", "k<int>",
         "/source", 3, 3, "\"Real\" is undefined"},
        {"#include <torch/extension.h>\ntemplate <class T>\n__global__ void k(torch::Accessor<T, 2> a) {}",
         "k<float>", "/source", 3, 19, "\"torch::Accessor\" is undefined"},
        {"__global__ void k(floatX *a) {}", NULL, "/source", 1, 19, "\"floatX\" is undefined"},
        {"__global__ void k(floatX *a) {}", "k", "/source", 1, 19, "\"floatX\" is undefined"},
        {"__global__ void k(std::vector<int> a) {}", NULL, "/source", 1, 24, "no member \"vector\""},
        {"template <class T> __device__ void f(Real *a) {}\n__global__ void k() { f<int>(0); }", "k", "/source",
         1, 38, "\"Real\" is undefined"},
        {"__global__ int x;\n__global__ void k() { lost; }", NULL, "/source", 1, 1, "does not apply"}};
    assert_kernels_reported(mistakes, COUNT_OF(mistakes));
}

static void a_source_without_a_kernel_is_told_what_it_has(void **state) {
    (void)state;
    static const mistake mistakes[] = {
        {"void help() {}\nvoid k(int *a) { a[threadIdx.x] = 1; }", NULL, "/source", 2, 6, "before its `void`"},
        {FILL "void k() {}", "k", "/source", 2, 6, "before its `void`. The source has fill."},
        {"__device__ void k() {}", "k", "/source", 1, 1, "in place of __device__"},
        {"_global_ void k(int *a) { a[threadIdx.x] = 1; }", NULL, "/source", 1, 1, "in place of _global_"},
        {"int main() {\n" FILL, NULL, "/source", 0, 0, "braces"},
        {"int i = threadIdx.x;", NULL, "/source", 0, 0, "formula"},
        {".version 8.0\n.visible .entry k() { ret; }", "k", "/source", 0, 0, "`ptx`"},
        {"__kernel void k(__global int *a) { a[get_global_id(0)] = 1; }", NULL, "/source", 0, 0, "OpenCL"},
        {"@cuda.jit\ndef k(a):\n    a[0] = 1\n", NULL, "/source", 0, 0, "Python"}};
    assert_kernels_reported(mistakes, COUNT_OF(mistakes));
}

static void a_wrong_name_is_shown_a_right_one(void **state) {
    (void)state;
    static const mistake mistakes[] = {
        {"template <int> __global__ void a() {}\ntemplate <typename,\n  bool B> __global__ void b() {}", "b",
         "/kernel", 0, 0, "For <typename, bool B> that could be b<float, true>."},
        {"template <int N> __global__ void k() {}", NULL, "/kernel", 0, 0, "k<32>"},
        {FILL, "fill<<<1, 32>>>", "/kernel", 0, 0, "only its name"}};
    assert_kernels_reported(mistakes, COUNT_OF(mistakes));
}

static void a_beginners_mistake_comes_with_its_cure(void **state) {
    (void)state;
    static const mistake mistakes[] = {
        {"__global__ void k() { _syncthreads(); }", NULL, "/source", 1, 23, "Did you mean __syncthreads?"},
        {"__global__ void k(int *a) { a[threadIdx] = 1; }", NULL, "/source", 1, 30, ".x, .y or .z"},
        {"__global__ void k(int n) { __shared__ int s[n]; }", NULL, "/source", 1, 45, "`shared_bytes`"},
        {"__global__ void k() { std::cout << 1; }", NULL, "/source", 1, 28, "printf"},
        {"__global__ void k() { cg::sync(); }", NULL, "/source", 1, 23, "namespace cg ="},
        {"template <int N> __global__ void k() { LOOP(i, N); }", "k<1>", "/source", 1, 45,
         "If LOOP is a macro"},
        {"__global__ void k() {\n  int i = 0\n\n  i++;\n}", NULL, "/source", 4, 3, "end of line 2"},
        {"__global__ void k() {\n  if (1) {\n}\nint main() {}", NULL, "/source", 4, 12, "opens at line 1"},
        {FILL "}", NULL, "/source", 2, 1, "closes nothing"},
        {"__global__ void k() { ... }", NULL, "/source", 1, 23, "dots"},
        {"__global__ void k() { 1 &lt; 2; }", NULL, "/source", 1, 26, "HTML"},
        {"1 " FILL, NULL, "/source", 1, 1, "line numbers"},
        {FILL "!nvcc a.cu", NULL, "/source", 2, 1, "notebook"}};
    assert_kernels_reported(mistakes, COUNT_OF(mistakes));
}

static void an_index_is_one_expression(void **state) {
    (void)state;
    static const mistake mistakes[] = {
        {NULL, "int i = threadIdx.x;", "/index", 1, 5, "a declaration, and must be one expression. Move"},
        {NULL, "int i = 0, j = 1", "/index", 1, 5, "a declaration"},
        {"using T = int;", "T i = 0", "/index", 1, 3, "a declaration"},
        {"int i = 0;", "i++; i", "/index", 1, 4, "several statements"},
        {NULL, "if (true) 1", "/index", 1, 1, "statements to `code`"},
        {NULL, "#define A 1\nA", "/index", 1, 1, "a directive"},
        {NULL, "return 1;", "/index", 1, 1, "Remove the `return`"},
        {NULL, "threadIdx.y, threadIdx.x", "/index", 1, 12, "one number"},
        {NULL, "int(lost)", "/index", 1, 5, "\"lost\" is undefined"}};
    assert_formulas_reported(mistakes, COUNT_OF(mistakes));
}

static void what_trails_an_index_changes_nothing(void **state) {
    (void)state;
    static const char *const indices[] = {"min(1, 2)", "min(1, 2);", "min(1, 2) // a; b, c",
                                          "min(1, 2) /* ; */ ;;\r\n// end\n"};
    compiled_code codes[COUNT_OF(indices)] = {0};
    problem fault;
    for (size_t i = 0; i < COUNT_OF(indices); i++) {
        assert_true(compiler_compile_formula(NULL, indices[i], NULL, 0, &codes[i], &fault));
        assert_string_equal(codes[i].plain.data, codes[0].plain.data);
    }
    for (size_t i = 0; i < COUNT_OF(indices); i++)
        compiled_code_free(&codes[i]);
}

static void constant_subscripts_outside_their_arrays_are_listed(void **state) {
    (void)state;
    static const compiler_subscript wanted[] = {{4, "a", true, false, 4},  {5, "a", true, false, -1},
                                                {6, "a", true, false, 5},  {7, "t", false, false, 0},
                                                {8, "a", false, false, 0}, {9, "a", false, true, 0},
                                                {9, "a", true, true, 6}};
    compiled_code code = compile("#pragma nv_diag_suppress 175\n"
                                 "__global__ void k(int **x) {\n"
                                 "  int a[4] = {}, t[2][3] = {};\n"
                                 "  a[4] = a[3];\n"
                                 "  a[-1] = 1;\n"
                                 "  *(a + 5) = 1;\n"
                                 "  t[1][3] = 1;\n"
                                 "  a[2 + 2] = 1;\n"
                                 "  x[0] = a + 6, x[1] = &a[4], x[2] = &a[6];\n"
                                 "}",
                                 NULL);
    assert_int_equal(code.subscript_count, COUNT_OF(wanted));
    for (size_t i = 0; i < COUNT_OF(wanted); i++) {
        assert_int_equal(code.subscripts[i].line, wanted[i].line);
        assert_string_equal(code.subscripts[i].array, wanted[i].array);
        assert_int_equal(code.subscripts[i].has_index, wanted[i].has_index);
        assert_int_equal(code.subscripts[i].index, wanted[i].index);
        assert_int_equal(code.subscripts[i].is_address, wanted[i].is_address);
    }
    compiled_code_free(&code);
}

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

static int open_compiler(void **state) {
    (void)state;
    compiler_open();
    return 0;
}

static int close_compiler(void **state) {
    (void)state;
    compiler_close();
    return 0;
}

#define WITH_COMPILER(test) cmocka_unit_test_setup_teardown(test, open_compiler, close_compiler)

int main(void) {
    const struct CMUnitTest tests[] = {
        WITH_COMPILER(a_kernel_comes_plain_and_optimised),
        WITH_COMPILER(a_formula_takes_its_parameters_and_stores_on_the_line_after_its_code),
        WITH_COMPILER(generated_code_becomes_a_cubin),
        WITH_COMPILER(the_kernel_is_found_however_it_is_declared),
        WITH_COMPILER(pasted_code_finds_what_it_assumes),
        WITH_COMPILER(a_whole_file_compiles_with_its_host_code),
        WITH_COMPILER(copying_changes_nothing),
        WITH_COMPILER(a_kernels_error_names_the_place_and_the_cure),
        WITH_COMPILER(a_formulas_error_names_its_field),
        WITH_COMPILER(an_unknown_type_is_named_at_its_place),
        WITH_COMPILER(a_source_without_a_kernel_is_told_what_it_has),
        WITH_COMPILER(a_wrong_name_is_shown_a_right_one),
        WITH_COMPILER(a_beginners_mistake_comes_with_its_cure),
        WITH_COMPILER(an_index_is_one_expression),
        WITH_COMPILER(what_trails_an_index_changes_nothing),
        WITH_COMPILER(constant_subscripts_outside_their_arrays_are_listed),
        WITH_COMPILER(a_private_file_seems_not_to_exist),
        WITH_COMPILER(a_macro_bomb_meets_a_limit_and_the_next_compile_works),
        WITH_COMPILER(threads_each_get_their_own_result),
        WITH_COMPILER(a_compiler_that_dies_is_started_again),
        WITH_COMPILER(without_landlock_headers_work_and_files_stay_private),
        WITH_COMPILER(without_seccomp_code_is_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
