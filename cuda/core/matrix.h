// A view of stored values as rows, whatever their type, byte order and arrangement.
#ifndef GRIDLENS_CORE_MATRIX_H
#define GRIDLENS_CORE_MATRIX_H

#include "core/portable.h"

typedef enum { ELEMENT_FLOAT, ELEMENT_SIGNED, ELEMENT_UNSIGNED } element_kind;

typedef struct {
    element_kind kind;
    uint32_t bytes; // 1, 2, 4 or 8
    bool big_endian;
} element_type;

typedef enum {
    MATRIX_BY_ROWS,
    MATRIX_BY_COLUMNS,
    MATRIX_SPLIT, // up to three columns, each starting at its own element
} matrix_order;

// Kernels load whole 16-byte words, so `data` is aligned to this and readable to the next multiple of it.
enum { MATRIX_ALIGNMENT = 16 };

typedef struct {
    const void *data;
    element_type type;
    matrix_order order;
    uint64_t rows, columns;
    uint64_t starts[3];
} matrix;

CORE uint64_t element_load(const void *data, element_type type, uint64_t at) {
    uint64_t raw = type.bytes == 8   ? ((const uint64_t *)data)[at]
                   : type.bytes == 4 ? ((const uint32_t *)data)[at]
                   : type.bytes == 2 ? ((const uint16_t *)data)[at]
                                     : ((const uint8_t *)data)[at];
    if (!type.big_endian)
        return raw;
    raw = (raw & 0x00FF00FF00FF00FFULL) << 8 | (raw >> 8 & 0x00FF00FF00FF00FFULL);
    raw = (raw & 0x0000FFFF0000FFFFULL) << 16 | (raw >> 16 & 0x0000FFFF0000FFFFULL);
    return (raw << 32 | raw >> 32) >> (64 - 8 * type.bytes);
}

CORE double element_from_half(uint64_t raw) {
    uint64_t sign = raw >> 15 << 63, size = raw & 0x7FFF;
    if (size >= 0x7C00)
        return bits_to_double(sign | (size == 0x7C00 ? DOUBLE_INFINITY : DOUBLE_NAN));
    return bits_to_double(sign | size << 42) * 0x1p1008;
}

// The element at this place in storage, rounded once: to a float if `single`, else to a double.
CORE double element_get(const void *data, element_type type, uint64_t at, bool single) {
    uint64_t raw = element_load(data, type, at);
    if (type.kind == ELEMENT_FLOAT) {
        if (type.bytes == 8)
            return single ? (double)(float)bits_to_double(raw) : bits_to_double(raw);
        return type.bytes == 4 ? (double)bits_to_float((uint32_t)raw) : element_from_half(raw);
    }
    if (type.kind == ELEMENT_UNSIGNED)
        return single ? (double)(float)raw : (double)raw;
    uint32_t spare = 64 - 8 * type.bytes;
    int64_t whole = (int64_t)(raw << spare) >> spare;
    return single ? (double)(float)whole : (double)whole;
}

// Where a row's value is in storage, in elements.
CORE uint64_t matrix_place(const matrix *values, uint64_t row, uint64_t column) {
    if (values->order == MATRIX_BY_ROWS)
        return row * values->columns + column;
    if (values->order == MATRIX_BY_COLUMNS)
        return column * values->rows + row;
    return (column == 0 ? values->starts[0] : column == 1 ? values->starts[1] : values->starts[2]) + row;
}

CORE double matrix_get(const matrix *values, uint64_t row, uint64_t column, bool single) {
    return element_get(values->data, values->type, matrix_place(values, row, column), single);
}

// Whether the storage is already a plain C array of rows of float (if `single`) or double.
CORE bool matrix_is_plain(const matrix *values, bool single) {
    return values->order == MATRIX_BY_ROWS && values->type.kind == ELEMENT_FLOAT && !values->type.big_endian &&
           values->type.bytes == (single ? 4U : 8U);
}

// Whether the stored double at this place is finite but too large for a float.
CORE bool matrix_overflows_float(const matrix *values, uint64_t at) {
    uint64_t size = element_load(values->data, values->type, at) & ~DOUBLE_SIGN;
    return size >= bits_of_double(0x1.ffffffp127) && size < DOUBLE_INFINITY;
}

#endif
