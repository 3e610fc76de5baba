#include "base/problem.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define PROBLEM_CODE_ROW(id, status, name) [PROBLEM_##id] = {status, name},
static const struct {
    unsigned status;
    const char *name;
} codes[] = {PROBLEM_CODES(PROBLEM_CODE_ROW)};

static void describe(problem *fault, problem_code code, const char *pointer, const char *format,
                     va_list arguments) {
    problem fresh = {.code = code}; // the arguments may point into the old one
    snprintf(fresh.pointer, sizeof fresh.pointer, "%s", pointer);
    vsnprintf(fresh.detail, sizeof fresh.detail, format, arguments);
    *fault = fresh;
}

bool problem_set(problem *fault, problem_code code, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    describe(fault, code, "", format, arguments);
    va_end(arguments);
    return false;
}

bool problem_at(problem *fault, problem_code code, const char *pointer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    describe(fault, code, pointer, format, arguments);
    va_end(arguments);
    return false;
}

bool problem_no_memory(problem *fault) {
    return problem_set(fault, PROBLEM_UNAVAILABLE, "The server is out of memory. Try again shortly.");
}

void problem_add(problem *fault, const char *format, ...) {
    size_t used = strlen(fault->detail);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fault->detail + used, sizeof fault->detail - used, format, arguments);
    va_end(arguments);
}

static int rank(const problem *fault) {
    return fault->code == PROBLEM_NONE ? 2 : fault->code != PROBLEM_MALFORMED_JSON;
}

void problem_prefer(problem *kept, const problem *other) {
    if (rank(other) < rank(kept) || (rank(other) == rank(kept) && other->place.offset < kept->place.offset))
        *kept = *other;
}

unsigned problem_status(problem_code code) {
    return codes[code].status;
}

const char *problem_name(problem_code code) {
    return codes[code].name;
}
