// Converts and checks one segment of a JSON array of numbers.
//
// A segment is a run of items, each ending in a comma (the array's last bracket is replaced by one). An item
// holds one value, so its number in the array says which brackets must surround it and where its value goes.
// Items are therefore independent: a GPU thread reads one, and a CPU thread reads a whole segment.
#ifndef GRIDLENS_CORE_ARRAY_READ_H
#define GRIDLENS_CORE_ARRAY_READ_H

#include "core/decimal_read.h"

typedef enum {
    ARRAY_FLAT,     // [1, 2.5]
    ARRAY_ROWS,     // [[1, 2], [3, 4]]
    ARRAY_OBJECTS,  // [{"x": 1, "y": 2}], cut only between objects
    ARRAY_INTEGERS, // [1, 2], kept as int64
} array_shape;

// The row length of segments that end before the first row does.
#define ARRAY_OPEN_ROW UINT64_MAX

// In place of a number that decimal_to_double cannot settle: this NaN plus the offset of the number's text.
#define ARRAY_DOUBT 0x7FF4000000000000ULL
#define ARRAY_DOUBT_OFFSET 0x0000FFFFFFFFFFFFULL

enum { ARRAY_FAULTY = 1, ARRAY_DOUBTFUL = 2 };

typedef struct {
    const char *text; // followed by DECIMAL_READ_AHEAD readable bytes
    uint64_t length;
    array_shape shape;
    uint64_t dimension; // values in a row
    uint64_t first;     // items of the array before this segment
    uint64_t count;     // commas in the text; a multiple of the dimension for objects
    uint64_t *values;   // one for each item
} array_segment;

CORE bool array_is_space(char c) {
    return c == ' ' || c == '\n' || c == '\r' || c == '\t';
}

CORE const char *array_skip_space(const char *at) {
    while ((unsigned char)*at <= ' ' && array_is_space(*at))
        at++;
    return at;
}

// Gives the end of the words that stand for a number, or NULL.
CORE const char *array_read_word(const char *at, bool quoted, uint64_t *bits) {
    bool negative = *at == '-';
    uint64_t word = bytes_load(at + negative);
    if (word == 0x7974696E69666E49ULL) { // Infinity
        *bits = DOUBLE_INFINITY | (uint64_t)negative << 63;
        return at + negative + 8;
    }
    *bits = DOUBLE_NAN;
    if (!negative && (word & 0xFFFFFF) == 0x4E614E) // NaN
        return at + 3;
    return !negative && !quoted && (uint32_t)word == 0x6C6C756E ? at + 4 : NULL; // null
}

// Reads one value, bare or quoted. Gives its end, or NULL if it is no value of this kind or is out of range.
CORE const char *array_read_value(const char *text, const char *at, bool integer, uint64_t *value,
                                  unsigned *flags) {
    bool quoted = false;
    if (CORE_UNLIKELY(*at == '"')) {
        quoted = true;
        at++;
    }
    decimal number;
    const char *end = decimal_scan(at, &number);
    if (CORE_UNLIKELY(!end)) {
        end = integer ? NULL : array_read_word(at, quoted, value);
    } else if (integer) {
        int64_t whole = 0;
        if (decimal_to_integer(&number, &whole) != DECIMAL_WHOLE)
            return NULL;
        *value = (uint64_t)whole;
    } else if (CORE_UNLIKELY(!decimal_to_double(&number, value))) {
        *value = ARRAY_DOUBT | (uint64_t)(at - text);
        *flags |= ARRAY_DOUBTFUL;
    } else if (CORE_UNLIKELY((*value & ~DOUBLE_SIGN) == DOUBLE_INFINITY)) {
        return NULL;
    }
    if (CORE_UNLIKELY(quoted))
        return end && *end == '"' ? end + 1 : NULL;
    return end;
}

// Steps over spaces and one given character, or reports that it is not there.
CORE bool array_take(const char **at, char wanted) {
    if (CORE_UNLIKELY(**at != wanted)) {
        *at = array_skip_space(*at);
        if (**at != wanted)
            return false;
    }
    ++*at;
    return true;
}

// Steps over a key and its colon. Gives its axis, 0 to 2, or 3 for anything else.
CORE unsigned array_take_axis(const char **at) {
    if (!array_take(at, '"'))
        return 3;
    unsigned axis = (unsigned char)(**at - 'x');
    if (axis > 2 || (*at)[1] != '"')
        return 3;
    *at += 2;
    return array_take(at, ':') ? axis : 3;
}

CORE unsigned array_read_shaped(const array_segment *segment, array_shape shape, uint64_t offset, uint64_t item,
                                uint64_t count) {
    const char *text = segment->text, *at = text + offset, *end = text + segment->length;
    const bool nested = shape == ARRAY_ROWS || shape == ARRAY_OBJECTS;
    const uint64_t dimension = segment->dimension;
    uint64_t column = nested && dimension ? (segment->first + item) % dimension : 0;
    uint64_t *value = segment->values + item;
    unsigned flags = 0, seen = 0;
    for (; count > 0; count--, value++) {
        if (nested && column == 0 && !array_take(&at, shape == ARRAY_ROWS ? '[' : '{'))
            return ARRAY_FAULTY;
        uint64_t *slot = value;
        if (shape == ARRAY_OBJECTS) {
            unsigned axis = at < end ? array_take_axis(&at) : 3;
            if (axis > 2 || axis >= dimension || (seen >> axis & 1))
                return ARRAY_FAULTY;
            seen |= 1U << axis;
            slot = value - column + axis;
        }
        uint64_t bits = 0;
        if (shape != ARRAY_ROWS || dimension > 0)
            at = array_read_value(text, array_skip_space(at), shape == ARRAY_INTEGERS, &bits, &flags);
        if (!at)
            return ARRAY_FAULTY;
        *slot = bits;
        if (nested && ++column >= dimension) {
            if (!array_take(&at, shape == ARRAY_ROWS ? ']' : '}'))
                return ARRAY_FAULTY;
            column = seen = 0;
        }
        if (!array_take(&at, ','))
            return ARRAY_FAULTY;
    }
    return flags;
}

// Items that must be read together, because an object's keys may come in any order.
CORE uint64_t array_items_in_step(const array_segment *segment) {
    return segment->shape == ARRAY_OBJECTS ? segment->dimension : 1;
}

// Reads `count` items from the segment's `item`, whose text starts at `offset`. Returns ARRAY_ flags.
CORE unsigned array_read(const array_segment *segment, uint64_t offset, uint64_t item, uint64_t count) {
    switch (segment->shape) {
    case ARRAY_FLAT:
        return array_read_shaped(segment, ARRAY_FLAT, offset, item, count);
    case ARRAY_ROWS:
        return array_read_shaped(segment, ARRAY_ROWS, offset, item, count);
    case ARRAY_OBJECTS:
        return array_read_shaped(segment, ARRAY_OBJECTS, offset, item, count);
    default:
        return array_read_shaped(segment, ARRAY_INTEGERS, offset, item, count);
    }
}

#endif
