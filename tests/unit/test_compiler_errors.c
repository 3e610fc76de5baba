// The place and the cure in each refusal of users' code.
#include "compiling.h"

#include <string.h>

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
        {FILL "__global__ void fill(char *) {}", NULL, "/kernel", 0, 0, "_Z4fillPi, _Z4fillPc."},
        {FILL "__global__ void fill(char *) {}", "fill", "/kernel", 0, 0, "their symbols"},
        {FILL, "_Z4fillPc", "/kernel", 0, 0, "No kernel has the symbol in `kernel`. The source has fill."},
        {"namespace a {" FILL "} namespace b {" FILL "}", "fill", "/kernel", 0, 0, "a::fill, b::fill."},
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

static void what_came_along_with_the_code_is_named(void **state) {
    (void)state;
    static const mistake mistakes[] = {
        {"+" FILL, NULL, "/source", 1, 1, "a diff"},
        {"x \\ `\n#a b c d e f g h", NULL, "/source", 1, 3, "line 1"}, // erasing the mark joins the lines
        {"> " FILL, NULL, "/source", 1, 1, "quotation"},
        {"cpp\nCopy code\n" FILL, NULL, "/source", 1, 1, "labels"},
        {"__global__ void k() {\\n}", NULL, "/source", 1, 22, "escaped twice"},
        {"__global__ void k() {\u2028}", NULL, "/source", 1, 22, "(U+2028)"},
        {"kernels/blur.cu", NULL, "/source", 1, 1, "not its name"},
        {"mod = SourceModule(\"\"\"\n" FILL "\"\"\")", NULL, "/source", 0, 0, "between its quotes"},
        {"code = r'''\n" FILL "'''", NULL, "/source", 1, 1, "between its quotes"},
        {"const char *code = R\"(\n" FILL ")\";", NULL, "/source", 0, 0, "between its quotes"},
        {"__global__ void k(int *x) { *x = ${N}; }", NULL, "/source", 1, 34, "placeholder"},
        {"__global__ void k(int *x) { *x = %(N)s; }", NULL, "/source", 1, 34, "placeholder"}};
    assert_kernels_reported(mistakes, COUNT_OF(mistakes));
}

static void another_dialect_is_translated(void **state) {
    (void)state;
    static const mistake kernels[] = {
        {"__global__ void k() { __shfl_down(1, 1); }", NULL, "/source", 1, 23, "Add _sync"},
        {"texture<float> t;\n__global__ void k() { t; }", NULL, "/source", 1, 1, "cudaTextureObject_t"},
        {"__global__ void k(int *restrict x) {}", NULL, "/source", 1, 33, "__restrict__"},
        {"__global__ void k() { int concept; }", NULL, "/source", 1, 27, "keyword"}};
    static const mistake formulas[] = {{NULL, "threadIdx.x mod 2", "/index", 1, 13, "remainder"},
                                       {NULL, "threadIdx.x % mod", "/index", 1, 15, "`params`"},
                                       {NULL, "threadIdx.x ** 2", "/index", 1, 16, "powers"},
                                       {NULL, "threadIdx.X", "/index", 1, 11, "lower case"},
                                       {NULL, "cuda.threadIdx.x", "/index", 1, 1, "Numba"}};
    assert_kernels_reported(kernels, COUNT_OF(kernels));
    assert_formulas_reported(formulas, COUNT_OF(formulas));
}

static void an_index_is_one_expression(void **state) {
    (void)state;
    static const mistake mistakes[] = {
        {NULL, "int i = 0, j = 1", "/index", 1, 5, "a declaration, and must be one expression. Move"},
        {"using T = int;", "T i{0}", "/index", 1, 3, "a declaration"},
        {NULL, "int i = lost;", "/index", 1, 9, "\"lost\" is undefined"},
        {"int j = 0", "int i = j", "/code", 1, 10, "expected a \";\""},
        {NULL, "int x = 0; int y = 1;", "/index", 1, 5, "several statements"},
        {NULL, "threadIdx.x // 32", "/index", 1, 13, "write one /"},
        {"int w = 4;", "threadIdx.x//(w * blockDim.y) + 1", "/index", 1, 12, "write one /"},
        {"int i = 0;", "i++; i", "/index", 1, 4, "several statements"},
        {NULL, "if (true) 1", "/index", 1, 1, "statements to `code`"},
        {NULL, "#define A 1\nA", "/index", 1, 1, "a directive"},
        {NULL, "return 1;", "/index", 1, 1, "Remove the `return`"},
        {NULL, "threadIdx.y, threadIdx.x", "/index", 1, 12, "one number"},
        {NULL, "int(lost)", "/index", 1, 5, "\"lost\" is undefined"}};
    assert_formulas_reported(mistakes, COUNT_OF(mistakes));
}

int main(void) {
    const struct CMUnitTest tests[] = {WITH_COMPILER(a_kernels_error_names_the_place_and_the_cure),
                                       WITH_COMPILER(a_formulas_error_names_its_field),
                                       WITH_COMPILER(an_unknown_type_is_named_at_its_place),
                                       WITH_COMPILER(a_source_without_a_kernel_is_told_what_it_has),
                                       WITH_COMPILER(a_wrong_name_is_shown_a_right_one),
                                       WITH_COMPILER(a_beginners_mistake_comes_with_its_cure),
                                       WITH_COMPILER(what_came_along_with_the_code_is_named),
                                       WITH_COMPILER(another_dialect_is_translated),
                                       WITH_COMPILER(an_index_is_one_expression)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
