// Compiles CUDA C++ with NVRTC, each time in a fresh confined process under the limits on compiling.
#ifndef GRIDLENS_PTX_COMPILER_H
#define GRIDLENS_PTX_COMPILER_H

#include "base/arena.h"
#include "base/buffer.h"

// The name of the user's text, in PTX's .file lines.
#define COMPILER_SOURCE_NAME "source.cu"

enum { COMPILER_MOST_SUBSCRIPTS = 32 };

// A constant subscript that the compiler saw leave its array. It may stand in code that no thread runs.
typedef struct {
    uint32_t line;
    char array[64];  // the name before the bracket, or empty
    bool has_index;  // the subscript is a plain number, and the array's only one
    bool is_address; // as in `&a[6]` or `a + 6`: the line may only form the pointer
    int64_t index;
} compiler_subscript;

// One declaration of a shared array, or of a variable outside every function.
typedef struct {
    uint32_t start, length; // of its name in `text`
    bool is_shared, is_const;
    bool is_hosts;          // it has no qualifier, and code that was left out names it
    uint64_t element_bytes; // of a shared array of one of CUDA's own types, or 0
} compiler_variable;

// Starts zeroed.
typedef struct {
    buffer plain;     // unoptimised PTX with debug information
    buffer optimised; // PTX with lines; empty for a formula
    buffer symbol;    // of the kernel in both
    buffer text;      // the lines that the PTX counts, without comments, strings and what was left out
    buffer variables; // an array of compiler_variable, sorted by name

    compiler_subscript subscripts[COMPILER_MOST_SUBSCRIPTS];
    uint32_t subscript_count;
    bool has_more_subscripts; // than fit
    bool copies_to_symbols;   // the host may set any variable
    bool has_other_writers;   // the text has another kernel, or managed memory
} compiled_code;

typedef struct {
    const char *name; // an identifier
    bool is_wide;     // a long long, and not an int
} compiler_parameter;

// Call once at start-up, before any thread exists. It does not wait for the compiler. If that turns out to be
// missing or cannot be confined, each compile is refused with the reason.
void compiler_open(void);
void compiler_close(void);

// Asked now and then while this thread waits for a compile, which ends if it fails. Either may be NULL.
typedef bool compile_watcher(const void *context, problem *fault);
void compiler_watch(compile_watcher *may_go_on, const void *context);

// Any thread may call the rest. They wait for the result. Errors in users' code are compile_error, with the
// pointer of the field, the user's own line and column, and the compiler's words.

// The kernel takes a `char *` and then the parameters, and stores one byte at `index` unless `code` returns.
// `index` counts as the line after the last of `code`, which may be NULL.
bool compiler_compile_formula(const char *code, const char *index, const compiler_parameter *parameters,
                              size_t count, compiled_code *result, problem *fault);

// `kernel` is a name such as "flip<1>", a symbol, or NULL if the source should have just one.
bool compiler_compile_kernel(const char *source, const char *kernel, compiled_code *result, problem *fault);

typedef struct {
    const char *name;   // which `kernel` takes, or for a template that nothing instantiates as in "flip<...>"
    const char *symbol; // NULL for such a template
} compiler_kernel;

// Starts zeroed.
typedef struct {
    arena memory;
    LIST(compiler_kernel) all;
} compiler_kernels;

// Starts zeroed.
typedef struct {
    buffer ptx, log;          // the second holds the assembler's report
    compiler_kernels kernels; // all that the source has, those with symbols first, unless one was named
    buffer name, symbol;      // of the kernel that was named, or empty
} assembled_code;

// Compiles and assembles for a target such as sm_90. `kernel` is a name, or NULL for all that the source has.
bool compiler_inspect(const char *source, const char *kernel, const char *target, assembled_code *result,
                      problem *fault);
void assembled_code_free(assembled_code *result);

// Makes a cubin from code that gridlens generated, which can include cuda/sweep/ and nothing else.
bool compiler_assemble(const char *generated, const char *target, buffer *cubin, problem *fault);

void compiled_code_free(compiled_code *result);

#endif
