// What the tests of the compiler share.
#ifndef GRIDLENS_TESTS_COMPILING_H
#define GRIDLENS_TESTS_COMPILING_H

#include "support.h"

#include "ptx/compiler.h"

#define FILL "__global__ void fill(int *out) { out[threadIdx.x] = 1; }\n"

int open_compiler(void **state);
int close_compiler(void **state);

#define WITH_COMPILER(test) cmocka_unit_test_setup_teardown(test, open_compiler, close_compiler)

void assert_holds(const char *text, const char *part);

// The caller frees the result.
compiled_code compile(const char *source, const char *kernel);

void assert_compiles_to(const char *source, const char *kernel, const char *symbol);

// Fails the test if the source compiles.
problem refusal(const char *source, const char *kernel);

#endif
