#include "json/fields.h"

#include "base/names.h"
#include "json/place.h"
#include "json/spelling.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

static const char *const axis_names[] = {"x", "y", "z", NULL};

// The first field that DataFrame.to_json writes, by its orient.
static const char *const pandas_fields[] = {"0", "columns", "index", "schema", NULL};

// Points a problem at a field, or at the member or item of it that `inner` names. Returns false.
static bool point_at(problem *fault, const char *name, const char *inner) {
    place_add_key(fault->pointer, sizeof fault->pointer, name, strlen(name));
    if (inner)
        place_add_key(fault->pointer, sizeof fault->pointer, inner, strlen(inner));
    return false;
}

static bool point_at_item(problem *fault, const char *name, size_t item) {
    char digits[24];
    snprintf(digits, sizeof digits, "%zu", item);
    return point_at(fault, name, digits);
}

bool fields_check_name(const char *const *names, const char *name, problem *fault) {
    if (names_find(names, name) >= 0)
        return true;
    problem_set(fault, PROBLEM_INVALID_REQUEST, "There is no field \"%.60s\".", name);
    names_suggest(fault, names, name, strlen(name));
    if (names_find(names, "vectors") >= 0 && names_find(pandas_fields, name) >= 0)
        problem_add(fault, PLACE_PANDAS_ADVICE);
    return point_at(fault, name, NULL);
}

bool fields_check_names(const char *const *names, json_t *fields, problem *fault) {
    for (void *member = json_object_iter(fields); member; member = json_object_iter_next(fields, member))
        if (!fields_check_name(names, json_object_iter_key(member), fault))
            return false;
    return true;
}

bool fields_refuse_repeated(const char *name, problem *fault) {
    problem_set(fault, PROBLEM_INVALID_REQUEST,
                "\"%.60s\" is repeated. Give it once, in the body or in the query.", name);
    return point_at(fault, name, NULL);
}

// "10.000" is ten to some and ten thousand to others.
static bool may_be_thousands(const char *text) {
    size_t leading = strspn(text, "0123456789");
    return leading >= 1 && leading <= 3 && *text != '0' && strcmp(text + leading, ".000") == 0;
}

static decimal_fit read_plain(const char *text, size_t length, int64_t *number) {
    char padded[96 + DECIMAL_READ_AHEAD] = {0};
    spelling_trim(&text, &length);
    if (length > sizeof padded - DECIMAL_READ_AHEAD)
        return DECIMAL_FRACTION;
    memcpy(padded, text, length);
    decimal digits;
    return decimal_scan(padded, &digits) == padded + length && !may_be_thousands(padded)
               ? decimal_to_integer(&digits, number)
               : DECIMAL_FRACTION;
}

decimal_fit fields_parse_integer(const char *text, size_t length, int64_t *number) {
    const char *shift = memmem(text, length, "<<", 2);
    if (!shift)
        return read_plain(text, length, number);
    size_t before = (size_t)(shift - text);
    int64_t base = 0, bits = 0;
    if (read_plain(text, before, &base) != DECIMAL_WHOLE ||
        read_plain(shift + 2, length - before - 2, &bits) != DECIMAL_WHOLE || base < 0 || bits < 0)
        return DECIMAL_FRACTION;
    if (bits > 62 || base > INT64_MAX >> bits)
        return DECIMAL_TOO_LARGE;
    *number = base << bits;
    return DECIMAL_WHOLE;
}

// A real past 2^53 has been rounded, so it counts as too large: taking it could page to the wrong thread.
static decimal_fit integer_of(const json_t *value, int64_t *number) {
    if (json_is_string(value))
        return fields_parse_integer(json_string_value(value), json_string_length(value), number);
    if (json_is_integer(value)) {
        *number = json_integer_value(value);
        return DECIMAL_WHOLE;
    }
    double real = json_real_value(value);
    if (!json_is_real(value) || real != trunc(real))
        return DECIMAL_FRACTION;
    if (fabs(real) >= 0x1p53)
        return DECIMAL_TOO_LARGE;
    *number = (int64_t)real;
    return DECIMAL_WHOLE;
}

// Says what is wrong with a number that came as text. Returns false.
static bool advise_on(const json_t *value, problem *fault) {
    if (json_is_string(value))
        spelling_advise(fault, json_string_value(value));
    return false;
}

bool fields_read_integer(const json_t *value, const char *name, int64_t *number, problem *fault) {
    decimal_fit fit = integer_of(value, number);
    if (fit == DECIMAL_WHOLE)
        return true;
    problem_set(fault, PROBLEM_INVALID_REQUEST, "\"%s\" takes whole numbers%s.", name,
                fit == DECIMAL_FRACTION ? ", such as 256"
                                        : " below 2^63. From 2^53 up, write plain digits or a string");
    return fit == DECIMAL_FRACTION && advise_on(value, fault);
}

bool fields_count(const json_t *fields, const char *name, uint64_t *count, problem *fault) {
    const json_t *value = json_object_get(fields, name);
    int64_t number = 0;
    if (!value)
        return true;
    if (!fields_read_integer(value, name, &number, fault))
        return point_at(fault, name, NULL);
    if (number < 0) {
        problem_set(fault, PROBLEM_INVALID_REQUEST, "\"%s\" cannot be negative.", name);
        return point_at(fault, name, NULL);
    }
    *count = (uint64_t)number;
    return true;
}

static bool read_choice(const json_t *value, const char *name, const char *const *choices, int *choice,
                        problem *fault) {
    char digits[24] = "";
    const char *text = json_is_string(value) ? json_string_value(value) : digits;
    int64_t number = 0;
    if (integer_of(value, &number) == DECIMAL_WHOLE) {
        snprintf(digits, sizeof digits, "%" PRId64, number);
        text = digits;
    }
    size_t length = strlen(text);
    spelling_trim(&text, &length);
    int found = names_find_choice(choices, text, length);
    if (found >= 0) {
        *choice = found;
        return true;
    }
    if (length > 0)
        problem_set(fault, PROBLEM_INVALID_REQUEST, "\"%s\" cannot be \"%.*s\".", name, (int)MIN(length, 60),
                    text);
    else
        problem_set(fault, PROBLEM_INVALID_REQUEST, "\"%s\" cannot have this value.", name);
    return names_suggest(fault, choices, text, length);
}

bool fields_choice(const json_t *fields, const char *name, const char *const *choices, int *choice,
                   problem *fault) {
    const json_t *value = json_object_get(fields, name);
    return !value || read_choice(value, name, choices, choice, fault) || point_at(fault, name, NULL);
}

// Splits text at any of the separators, inside one pair of brackets if it has them.
static json_t *split(const json_t *string, const char *const *separators) {
    const char *text = json_string_value(string);
    size_t length = json_string_length(string);
    spelling_unwrap(&text, &length);
    const char *end = text + length;
    json_t *list = json_array();
    for (const char *at = text, *start = text; list && text < end && at <= end; at++) {
        const char *const *separator = separators;
        while (*separator && strncmp(at, *separator, strlen(*separator)) != 0)
            separator++;
        if (at < end && !*separator)
            continue;
        if (json_array_append_new(list, json_stringn_nocheck(start, (size_t)(at - start))) != 0) {
            json_decref(list);
            return NULL;
        }
        at += at < end ? strlen(*separator) - 1 : 0;
        start = at + 1;
    }
    return list;
}

static json_t *list_of(json_t *value, const char *const *separators, problem *fault) {
    json_t *list = json_is_array(value)    ? json_incref(value)
                   : json_is_string(value) ? split(value, separators)
                                           : json_pack("[O]", value);
    if (!list)
        problem_no_memory(fault);
    return list;
}

json_t *fields_list(const json_t *fields, const char *name, problem *fault) {
    return list_of(json_object_get(fields, name), (const char *const[]){",", NULL}, fault);
}

bool fields_item_choice(const json_t *list, const char *name, size_t item, const char *const *choices,
                        int *choice, problem *fault) {
    return read_choice(json_array_get(list, item), name, choices, choice, fault) ||
           point_at_item(fault, name, item);
}

bool fields_item_integer(const json_t *list, const char *name, size_t item, int64_t *number, problem *fault) {
    return fields_read_integer(json_array_get(list, item), name, number, fault) ||
           point_at_item(fault, name, item);
}

static bool read_axis(const json_t *value, size_t axis, axes *result) {
    int64_t number = 0;
    decimal_fit fit = integer_of(value, &number);
    *(axis == 0   ? &result->x
      : axis == 1 ? &result->y
                  : &result->z) = fit == DECIMAL_TOO_LARGE ? INT64_MAX : (uint64_t)number;
    return fit != DECIMAL_FRACTION;
}

static void refuse_axes(const json_t *value, const char *name, problem *fault) {
    problem_set(fault, PROBLEM_INVALID_REQUEST,
                "\"%s\" takes one to three whole numbers: 256, [16, 16], {\"x\": 16, \"y\": 16} or \"16x16\".",
                name);
    advise_on(value, fault);
}

static bool read_named_axes(json_t *object, const char *name, axes *result, problem *fault) {
    for (void *member = json_object_iter(object); member; member = json_object_iter_next(object, member)) {
        const char *key = json_object_iter_key(member);
        int axis = names_find(axis_names, key);
        if (axis < 0)
            problem_set(fault, PROBLEM_INVALID_REQUEST, "\"%s\" has no axis \"%.60s\". Use x, y and z.", name,
                        key);
        else if (read_axis(json_object_iter_value(member), (size_t)axis, result))
            continue;
        else
            refuse_axes(json_object_iter_value(member), name, fault);
        return point_at(fault, name, key);
    }
    return true;
}

bool fields_axes(const json_t *fields, const char *name, axes *result, problem *fault) {
    json_t *value = json_object_get(fields, name);
    if (!value || json_object_size(value) > 0)
        return !value || read_named_axes(value, name, result, fault);
    // In "0x10" the x could be hexadecimal's, but it is read as a separator, and a size of 0 is then refused.
    json_t *list = list_of(value, (const char *const[]){",", "x", "X", "\u00D7", NULL}, fault);
    if (!list)
        return false;
    size_t count = json_array_size(list), axis = 0;
    while (count <= 3 && axis < count && read_axis(json_array_get(list, axis), axis, result))
        axis++;
    json_decref(list);
    if (count > 0 && axis == count)
        return true;
    refuse_axes(json_is_array(value) && count <= 3 ? json_array_get(value, axis) : value, name, fault);
    return json_is_array(value) && count > 0 && count <= 3 ? point_at_item(fault, name, axis)
                                                           : point_at(fault, name, NULL);
}
