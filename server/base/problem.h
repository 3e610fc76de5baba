// The one error type. It travels up to the HTTP layer, which writes it as an RFC 9457 problem document.
#ifndef GRIDLENS_BASE_PROBLEM_H
#define GRIDLENS_BASE_PROBLEM_H

#include "base/macros.h"

#include <stdbool.h>
#include <stdint.h>

#define PROBLEM_CODES(X)                                                                                       \
    X(MALFORMED_JSON, 400, "malformed_json")                                                                   \
    X(MALFORMED_NPY, 400, "malformed_npy")                                                                     \
    X(MALFORMED_REQUEST, 400, "malformed_request")                                                             \
    X(UNAUTHORIZED, 401, "unauthorized")                                                                       \
    X(FORBIDDEN, 403, "forbidden")                                                                             \
    X(NOT_FOUND, 404, "not_found")                                                                             \
    X(METHOD_NOT_ALLOWED, 405, "method_not_allowed")                                                           \
    X(TOO_LARGE, 413, "too_large")                                                                             \
    X(INVALID_REQUEST, 422, "invalid_request")                                                                 \
    X(LAUNCH_LIMIT, 422, "launch_limit")                                                                       \
    X(COMPILE_ERROR, 422, "compile_error")                                                                     \
    X(TOO_MUCH_WORK, 422, "too_much_work")                                                                     \
    X(OVER_SHARE, 429, "over_share")                                                                           \
    X(NO_GPU, 501, "no_gpu")                                                                                   \
    X(UNAVAILABLE, 503, "unavailable")

#define PROBLEM_CODE_ID(id, status, name) PROBLEM_##id,
typedef enum { PROBLEM_NONE, PROBLEM_CODES(PROBLEM_CODE_ID) } problem_code;

// A place in a request's body. Lines and columns count from 1, and columns count characters.
typedef struct {
    uint64_t offset, line, column;
} text_place;

typedef struct {
    problem_code code;
    text_place place; // none if its line is 0
    char pointer[256];
    char detail[1024];
} problem;

// Each of these replaces the whole problem, and returns false for the caller to pass on.
PRINTF_LIKE(3) bool problem_set(problem *fault, problem_code code, const char *format, ...);
PRINTF_LIKE(4) bool problem_at(problem *fault, problem_code code, const char *pointer, const char *format, ...);
bool problem_no_memory(problem *fault);

// Adds to the end of the detail.
PRINTF_LIKE(2) void problem_add(problem *fault, const char *format, ...);

// Keeps the more basic of two problems: bad syntax before anything else, then the earlier one.
void problem_prefer(problem *kept, const problem *other);

unsigned problem_status(problem_code code);
const char *problem_name(problem_code code);

#endif
