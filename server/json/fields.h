// Reads a request's small fields, in each spelling that the contract allows. Query parameters are strings, and
// every reader takes those too. A reader leaves its result alone if the field is absent.
#ifndef GRIDLENS_JSON_FIELDS_H
#define GRIDLENS_JSON_FIELDS_H

#include "base/problem.h"
#include "core/decimal_read.h"
#include "core/layout.h"

#include <jansson.h>

bool fields_check_name(const char *const *names, const char *name, problem *fault);
bool fields_check_names(const char *const *names, json_t *fields, problem *fault);
bool fields_refuse_repeated(const char *name, problem *fault);

// Reads a whole number from text, or a shift such as 1<<20, with spaces around it if any.
decimal_fit fields_parse_integer(const char *text, size_t length, int64_t *number);

// Reads a value that is not a field of its own. The problem has no pointer.
bool fields_read_integer(const json_t *value, const char *name, int64_t *number, problem *fault);

// A whole number from 0 up.
bool fields_count(const json_t *fields, const char *name, uint64_t *count, problem *fault);

// One of the names, in any letter case. A whole number stands for its digits.
bool fields_choice(const json_t *fields, const char *name, const char *const *choices, int *choice,
                   problem *fault);

// One to three whole numbers. `result` holds what the missing axes are. A huge number becomes 2^63 - 1 and a
// negative one wraps around, for the caller's own limits to refuse.
bool fields_axes(const json_t *fields, const char *name, axes *result, problem *fault);

// Gives the caller a field's items as an array, or NULL on a fault. A string is split at its commas, and a lone
// value is a list of one. The field must be present.
json_t *fields_list(const json_t *fields, const char *name, problem *fault);

// These read an item of such a list.
bool fields_item_choice(const json_t *list, const char *name, size_t item, const char *const *choices,
                        int *choice, problem *fault);
bool fields_item_integer(const json_t *list, const char *name, size_t item, int64_t *number, problem *fault);

#endif
