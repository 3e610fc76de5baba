// What the compiler accepts, and what it gives.
#include "compiling.h"

#include <string.h>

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
        {"namespace a { namespace b {" FILL "} }", "fill", "_ZN1a1b4fillEPi"},
        {FILL "namespace a {" FILL "}", "fill", "_Z4fillPi"},
        {FILL "__global__ void fill(char *) {}", "_Z4fillPc", "_Z4fillPc"},
        {"#ifdef WIDE\n__global__ void k(long) {\n#elif NARROW\n__global__ void k(char) {\n#else\n"
         "__global__ void k(int) {\n#endif\n}\nint main() { k<<<1, 1>>>(0); }",
         NULL, "_Z1ki"},
        {"__global__ void k() {\n{\n#if A\n}\n#else\n}\n#endif\n}\nint main() { k<<<1, 1>>>(); }", NULL,
         "_Z1kv"},
        {"#if 0\n#else\n__global__ void k() {\n#endif\n}\nint main() { k<<<1, 1>>>(); }", NULL, "_Z1kv"},
        {"#if defined(__NVCC__) && CUDA_VERSION == CUDART_VERSION\n" FILL "#endif", NULL, "_Z4fillPi"},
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
        "#include <cufft.h>\n__global__ void k(cufftComplex *x, cufftReal *y) { *y = cuCabsf(*x); }",
        "#define AT(i) \\ \n x[i]\n__global__ void k(int *x) { AT(0) = 1; }",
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

static void host_libraries_are_left_out(void **state) {
    (void)state;
    static const char *const sources[] = {
        "#include <ATen/Dispatch.h>\n#include \"torch/script.h\"\nusing namespace at;\n" FILL
        "TORCH_LIBRARY(ops, m) { m.def(\"f\", f); }",
        "#include <opencv2/opencv.hpp>\n#include <span>\nusing namespace cv;\nusing namespace "
        "std::chrono;\n" FILL,
        "#include <thrust/extrema.h>\n#include <cub/device/device_scan.cuh>\n" FILL
        "int main() { thrust::max_element(a, b); }",
        "#include <thrust/functional.h>\n__global__ void fill(int *x) { *x = thrust::plus<int>()(1, 2); }",
        "namespace m::cv { const int n = 1; } using namespace m::cv; __global__ void fill(int *x) { *x = n; }",
        "namespace at { const int n = 1; }\nusing namespace at;\n__global__ void fill(int *x) { *x = n; }"};
    for (size_t i = 0; i < COUNT_OF(sources); i++)
        assert_compiles_to(sources[i], NULL, "_Z4fillPi");
}

static void copying_changes_nothing(void **state) {
    (void)state;
    static const char *const copies[] = {
        "\uFEFF\r\n__global__ void k(int *x) {\r\n  *x = 1;\r\n}\r\n",
        "\r__global__ void k(int *x) {\r  *x = 1;\r}",
        "\n__global__\u00A0void k(int *x) {\n\u00A0\u00A0*x = 1;\n}",
        "%%writefile it's.cu\n__global__ void k(int *x) {\n  *x = 1;\n}\n",
        "\n\u200E__glo\u00ADbal__ vo\u200Bid k(int *x) {\n\u2004\u2004*x = 1;\n}\n\x1A",
        "\n\033[01;32m__global__\033[m void k(int *x) {\n  *x = 1;\n}\n",
        "~~~cpp title=\"k.cu\"\n__global__ void k(int *x) {\n  *x = 1;\n}\n~~~",
        "```cuda\n__global__ void k(int *x) {\n  *x = 1;\n}\n```\n"};
    compiled_code clean = compile("\n__global__ void k(int *x) {\n  *x = 1;\n}\n", NULL);
    for (size_t i = 0; i < COUNT_OF(copies); i++) {
        compiled_code copy = compile(copies[i], NULL);
        assert_string_equal(copy.plain.data, clean.plain.data);
        compiled_code_free(&copy);
    }
    compiled_code_free(&clean);
}

static void what_trails_an_index_changes_nothing(void **state) {
    (void)state;
    static const char *const indices[] = {
        "min(1, 2)",         "min(1, 2);",      "min(1, 2) // a; b, c",  "min(1, 2); // 32",
        "min(1, 2) // 0-31", "min(1, 2) // 2D", "min(1, 2) // 32 lanes", "min(1, 2) /* ; */ ;;\r\n// end\n"};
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

int main(void) {
    const struct CMUnitTest tests[] = {
        WITH_COMPILER(a_kernel_comes_plain_and_optimised),
        WITH_COMPILER(a_formula_takes_its_parameters_and_stores_on_the_line_after_its_code),
        WITH_COMPILER(generated_code_becomes_a_cubin),
        WITH_COMPILER(the_kernel_is_found_however_it_is_declared),
        WITH_COMPILER(pasted_code_finds_what_it_assumes),
        WITH_COMPILER(a_whole_file_compiles_with_its_host_code),
        WITH_COMPILER(host_libraries_are_left_out),
        WITH_COMPILER(copying_changes_nothing),
        WITH_COMPILER(what_trails_an_index_changes_nothing),
        WITH_COMPILER(constant_subscripts_outside_their_arrays_are_listed)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
