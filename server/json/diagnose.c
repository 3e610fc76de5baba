#include "json/diagnose.h"

#include "base/limit.h"
#include "json/place.h"

#include <ctype.h>
#include <inttypes.h>
#include <jansson.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

// A walk by recursive descent. Each step returns false to end it: at bad syntax, or at the end of the segment.
typedef struct {
    const segment *piece;
    const char *at, *end;
    uint64_t depth;
    uint64_t row, column; // of the value in hand
    const char *key;      // of the member in hand, with its quotes
    size_t key_length;
    unsigned axes_seen; // in the object in hand
    const char *row_start;
    problem *syntax, unusable; // the first of each
} walk;

typedef bool (*walk_step)(walk *state);

static text_place place_of(const walk *state, const char *at) {
    return place_after(state->piece->place, state->piece->items.text, (size_t)(at - state->piece->items.text));
}

// The length of the word or sign at `at`, for quoting.
static int token_length(const walk *state, const char *at) {
    const char *end = at + 1;
    const char *quote =
        *at == '"' && end < state->end ? memchr(end, '"', (size_t)MIN(state->end - end, 40)) : NULL;
    if (quote)
        return (int)(quote + 1 - at);
    while (end < state->end && end < at + 40 && !strchr(" \t\r\n,[]{}", *end) && !strchr(",[]{}", *at))
        end++;
    return (int)(end - at);
}

static bool expected(walk *state, const char *what) {
    const char *at = state->at, *before = at;
    while (before > state->piece->items.text && array_is_space(before[-1]))
        before--;
    if (at >= state->end && state->piece->ending == SEGMENT_MORE)
        return false;
    if (at >= state->end) {
        problem_set(state->syntax, PROBLEM_MALFORMED_JSON,
                    "The JSON ends inside an array. Is the file cut short, or a bracket missing?");
    } else if (iscntrl((unsigned char)*at)) {
        problem_set(state->syntax, PROBLEM_MALFORMED_JSON, "Expected %s, but found byte %d.", what, *at);
    } else {
        problem_set(state->syntax, PROBLEM_MALFORMED_JSON, "Expected %s, but found '%.*s'.", what,
                    token_length(state, at), at);
        place_advise(state->syntax, (char)(before > state->piece->items.text ? before[-1] : ','), at,
                     (size_t)(state->end - at));
    }
    state->syntax->place = place_of(state, MIN(at, state->end));
    return false;
}

typedef enum { ABOUT_ROW, ABOUT_VALUE } subject;

PRINTF_LIKE(4) static void note_unusable(walk *state, subject about, const char *at, const char *format, ...) {
    problem *fault = &state->unusable;
    if (fault->code)
        return;
    *fault = (problem){.code = PROBLEM_INVALID_REQUEST, .place = place_of(state, at)};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fault->detail, sizeof fault->detail, format, arguments);
    va_end(arguments);
    const char *field = state->piece->field;
    int used = snprintf(fault->pointer, sizeof fault->pointer, "%s%s/%" PRIu64, field ? "/" : "",
                        field ? field : "", state->row);
    if (about == ABOUT_VALUE && state->piece->items.shape == ARRAY_ROWS)
        snprintf(fault->pointer + used, sizeof fault->pointer - (size_t)used, "/%" PRIu64, state->column);
    if (about == ABOUT_VALUE && state->piece->items.shape == ARRAY_OBJECTS)
        place_add_key(fault->pointer, sizeof fault->pointer, state->key + 1, state->key_length - 2);
}

static bool take(walk *state, char wanted) {
    return array_take(&state->at, wanted);
}

// Walks the items of a list whose opening bracket has been passed, counting them on from `*index`.
static bool walk_list(walk *state, char close, walk_step item, uint64_t *index) {
    if (++state->depth > limit_of(LIMIT_DEPTH))
        return place_refuse_depth(state->syntax, place_of(state, state->at));
    if (*index > 0 || !take(state, close)) {
        do {
            state->at = array_skip_space(state->at);
            if (!item(state))
                return false;
            ++*index;
        } while (take(state, ','));
        if (!take(state, close))
            return expected(state, close == ']' ? "',' or ']'" : "',' or '}'");
    }
    state->depth--;
    return true;
}

static bool walk_string(walk *state) {
    const char *close = state->at + 1;
    while (close < state->end && *close != '"')
        close += *close == '\\' ? 2 : 1;
    if (close >= state->end && state->piece->ending == SEGMENT_MORE)
        return false;
    json_t *string = close < state->end
                         ? json_loadb(state->at, (size_t)(close + 1 - state->at), JSON_DECODE_ANY, NULL)
                         : NULL;
    if (!string)
        return expected(state, "a string of UTF-8 that closes on its line");
    json_decref(string);
    state->at = close + 1;
    return true;
}

static bool walk_key(walk *state) {
    state->key = state->at;
    if (*state->at != '"')
        return expected(state, "a name in double quotes");
    if (!walk_string(state))
        return false;
    state->key_length = (size_t)(state->at - state->key);
    if (!take(state, ':'))
        return expected(state, "':'");
    state->at = array_skip_space(state->at);
    return true;
}

static bool walk_any(walk *state);

static bool walk_any_member(walk *state) {
    return walk_key(state) && walk_any(state);
}

static const char *word_end(const char *at) {
    uint64_t bits;
    if (strncmp(at, "true", 4) == 0 || strncmp(at, "false", 5) == 0)
        return at + (*at == 't' ? 4 : 5);
    return array_read_word(at, false, &bits);
}

static bool walk_any(walk *state) {
    uint64_t count = 0;
    if (take(state, '['))
        return walk_list(state, ']', walk_any, &count);
    if (take(state, '{'))
        return walk_list(state, '}', walk_any_member, &count);
    if (*state->at == '"')
        return walk_string(state);
    decimal number;
    const char *end = decimal_scan(state->at, &number);
    end = end ? end : word_end(state->at);
    if (end) {
        state->at = end;
        return true;
    }
    bool looks_numeric = decimal_is_digit(state->at[*state->at == '-']);
    return expected(state, looks_numeric ? "a number with no leading zero and with digits after its point or e"
                                         : "a value");
}

static void note_value(walk *state) {
    const char *at = state->at, *digits = at + (*at == '"');
    bool integer = state->piece->items.shape == ARRAY_INTEGERS;
    uint64_t bits = 0;
    unsigned flags = 0;
    int length = token_length(state, at);
    if (array_read_value(at, at, integer, &bits, &flags) && !(flags && isinf(strtod(digits, NULL))))
        return;
    decimal number;
    const char *end = decimal_scan(digits, &number);
    if (*at == '[' || *at == '{')
        note_unusable(state, ABOUT_VALUE, at, "Expected a number, but found %s. %s",
                      *at == '[' ? "an array" : "an object",
                      integer                       ? "Send a flat list of indices."
                      : state->piece->may_hold_rows ? "Send one flat list, or rows that are all alike."
                                                    : "Send one flat list.");
    else if (integer)
        note_unusable(state, ABOUT_VALUE, at, "An index is a whole number below 2^63, and %.*s is not.", length,
                      at);
    else if (end && (*at != '"' || *end == '"'))
        note_unusable(state, ABOUT_VALUE, at, "%.*s is too large for float64, which ends near 1.8e308.", length,
                      at);
    else
        note_unusable(state, ABOUT_VALUE, at, "Expected a number, NaN, Infinity or null, but found %.*s.",
                      length, at);
}

static bool walk_value(walk *state) {
    if (state->at >= state->end)
        return expected(state, "a value");
    if (!state->unusable.code)
        note_value(state);
    return walk_any(state);
}

static bool walk_cell(walk *state) {
    if (state->column == state->piece->items.dimension &&
        (state->at < state->end || state->piece->ending == SEGMENT_MORE))
        note_unusable(state, ABOUT_ROW, state->row_start,
                      "Row %" PRIu64 " has more than the %" PRIu64
                      " values of the first row. Give all rows one length.",
                      state->row, state->piece->items.dimension);
    return walk_value(state);
}

static bool walk_row(walk *state) {
    state->row_start = state->at;
    if (state->column == 0 && !take(state, '[')) {
        if (state->at < state->end)
            note_unusable(state, ABOUT_ROW, state->at, "Row %" PRIu64 " is not an array, as the first row is.",
                          state->row);
        return walk_any(state);
    }
    if (!walk_list(state, ']', walk_cell, &state->column))
        return false;
    if (state->column != state->piece->items.dimension)
        note_unusable(state, ABOUT_ROW, state->row_start,
                      "Row %" PRIu64 " has %" PRIu64 " values, but the first row has %" PRIu64
                      ". Give all rows one length.",
                      state->row, state->column, state->piece->items.dimension);
    state->column = 0;
    return true;
}

static bool walk_member(walk *state) {
    const char *key = state->at;
    unsigned axis = array_take_axis(&key);
    if (!walk_key(state))
        return false;
    if (axis > 2)
        note_unusable(state, ABOUT_VALUE, state->key,
                      "%.*s is not a field of a row. Rows have x, y and z only.",
                      (int)MIN(state->key_length, 40), state->key);
    else if (state->axes_seen >> axis & 1)
        note_unusable(state, ABOUT_VALUE, state->key, "Row %" PRIu64 " gives %c twice.", state->row,
                      'x' + axis);
    else if (axis >= state->piece->items.dimension && state->row > 0)
        note_unusable(state, ABOUT_ROW, state->row_start,
                      "Row %" PRIu64 " has %c, but the first row does not. Give all rows the same fields.",
                      state->row, 'x' + axis);
    state->axes_seen |= 1U << axis;
    return walk_value(state);
}

static bool walk_object(walk *state) {
    state->row_start = state->at;
    if (!take(state, '{')) {
        if (state->at < state->end)
            note_unusable(state, ABOUT_ROW, state->at, "Row %" PRIu64 " is not an object, as the first row is.",
                          state->row);
        return walk_any(state);
    }
    uint64_t count = state->axes_seen = 0;
    if (!walk_list(state, '}', walk_member, &count))
        return false;
    for (unsigned axis = 0; axis < MIN(state->piece->items.dimension, 3); axis++)
        if (!(state->axes_seen >> axis & 1))
            note_unusable(state, ABOUT_ROW, state->row_start, "Row %" PRIu64 " has no %c.", state->row,
                          'x' + axis);
    return true;
}

bool diagnose_segment(const segment *piece, problem *fault) {
    const array_segment *items = &piece->items;
    if (piece->ending == SEGMENT_LAST)
        piece->text.data[items->length - 1] = ']';
    bool nested = items->shape == ARRAY_ROWS || items->shape == ARRAY_OBJECTS;
    uint64_t width = nested && items->dimension ? items->dimension : 1;
    *fault = (problem){0};
    walk state = {.piece = piece,
                  .at = items->text,
                  .end = items->text + items->length,
                  .depth = piece->field != NULL,
                  .row = items->first / width,
                  .column = items->first % width,
                  .syntax = fault};
    walk_step item = items->shape == ARRAY_ROWS      ? walk_row
                     : items->shape == ARRAY_OBJECTS ? walk_object
                                                     : walk_value;
    if (walk_list(&state, ']', item, &state.row) && state.at < state.end) {
        state.at = array_skip_space(state.at);
        problem_set(fault, PROBLEM_MALFORMED_JSON,
                    "More text follows the end of the array. Send one JSON value, with all rows in one array.");
    }
    const problem *unusable = &state.unusable;
    if (!fault->code && unusable->code)
        *fault = *unusable;
    else if (!fault->code) // a string runs on past the segment
        problem_set(fault, PROBLEM_MALFORMED_JSON, "A string in the array does not close. Is a quote missing?");
    else if (unusable->code && unusable->place.offset < fault->place.offset)
        problem_add(fault, " The trouble may start at line %" PRIu64 ", column %" PRIu64 ".",
                    unusable->place.line, unusable->place.column);
    if (!fault->place.line)
        fault->place = place_of(&state, state.at);
    return false;
}
