// What the C tests share: start-up, seeded random numbers, and requests made without HTTP.
#ifndef GRIDLENS_TESTS_SUPPORT_H
#define GRIDLENS_TESTS_SUPPORT_H

#include "routes/routes.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

// Group set-up and tear-down: the workers and every GPU there is.
int support_start(void **state);
int support_stop(void **state);

// Lists a test twice, with a backend's name as its state. Without a GPU the second is skipped.
#define ON_BOTH_BACKENDS(test)                                                                                 \
    {#test " (cpu)", test, NULL, NULL, "cpu"}, {                                                               \
#test " (gpu)", test, NULL, NULL, "gpu"                                                                \
    }

// Skips the test if that is "gpu" and there is none. Call it before the test allocates anything.
backend *support_backend(const char *name);

// An environment variable as a number.
uint64_t support_setting(const char *name, uint64_t otherwise);

// Seeded by GRIDLENS_TEST_SEED.
uint64_t random_bits(void);
uint64_t random_below(uint64_t bound);

typedef struct {
    const route *route;
    const char *backend; // cpu if NULL
    const char *content_type;
    const char *body;
    size_t length;        // strlen(body) if 0
    size_t split;         // the body arrives in two parts, the first this long
    size_t piece_bytes;   // of segments and pieces, if not 0
    const char *query[4]; // names and values in turn
} trial;

typedef struct {
    problem fault;
    buffer reply; // from after the device up to the timings, if it is JSON
} outcome;

// The caller frees the reply.
outcome support_call(trial asked);

// Fails the test, quoting the body, unless the two have the same reply or the same problem.
void support_assert_same(const outcome *wanted, const outcome *got, const char *body);

#endif
