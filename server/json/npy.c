#include "json/npy.h"

#include "base/copy.h"
#include "base/limit.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define MAGIC "\x93NUMPY"
enum { MAGIC_BYTES = 6, PREFIX_BYTES = 12, LONGEST_HEADER = 1 << 16 };

typedef struct {
    char type[16];
    bool by_columns;
    uint64_t shape[2];
    unsigned dimensions;
} description;

static bool take_word(const char **at, const char *word) {
    *at = array_skip_space(*at);
    bool found = strncmp(*at, word, strlen(word)) == 0;
    *at += found ? strlen(word) : 0;
    return found;
}

static bool take_string(const char **at, char *out, size_t capacity) {
    *at = array_skip_space(*at);
    const char *end = **at == '\'' || **at == '"' ? strchr(*at + 1, **at) : NULL;
    if (!end || (size_t)(end - *at) > capacity)
        return false;
    snprintf(out, capacity, "%.*s", (int)(end - *at - 1), *at + 1);
    *at = end + 1;
    return true;
}

static bool take_shape(const char **at, description *array) {
    if (!array_take(at, '('))
        return false;
    for (array->dimensions = 0; !array_take(at, ')'); array->dimensions++) {
        char *end = NULL;
        if (!decimal_is_digit(**at))
            return false;
        array->shape[array->dimensions > 0] = strtoull(*at, &end, 10);
        *at = end + (*end == 'L'); // as Python 2 wrote them
        if (!array_take(at, ',') && **at != ')')
            return false;
    }
    return true;
}

// The header is a Python dictionary with three keys. A structured type is a list, and is left as "records".
static bool parse_description(const char *at, description *array) {
    unsigned seen = 0;
    if (!array_take(&at, '{'))
        return false;
    while (!array_take(&at, '}')) {
        char key[16];
        if (!take_string(&at, key, sizeof key) || !array_take(&at, ':'))
            return false;
        if (strcmp(key, "descr") == 0 && array_take(&at, '[')) {
            *array = (description){.type = "records"};
            return true;
        }
        if (strcmp(key, "descr") == 0 && take_string(&at, array->type, sizeof array->type))
            seen |= 1;
        else if (strcmp(key, "shape") == 0 && take_shape(&at, array))
            seen |= 2;
        else if (strcmp(key, "fortran_order") == 0 && take_word(&at, "True"))
            seen |= 4, array->by_columns = true;
        else if (strcmp(key, "fortran_order") == 0 && take_word(&at, "False"))
            seen |= 4;
        else
            return false;
        if (!array_take(&at, ',') && *at != '}')
            return false;
    }
    return seen == 7 && *array_skip_space(at) == '\0';
}

static bool parse_type(const char *name, element_type *type) {
    type->big_endian = *name == '>';
    name += *name && strchr("<>|=", *name);
    if (strlen(name) != 2 || !strchr("fiu", name[0]) || !strchr(name[0] == 'f' ? "248" : "1248", name[1]))
        return false;
    type->kind = name[0] == 'f' ? ELEMENT_FLOAT : name[0] == 'i' ? ELEMENT_SIGNED : ELEMENT_UNSIGNED;
    type->bytes = (uint32_t)(name[1] - '0');
    return true;
}

static bool refuse_length(const npy_reader *reader, uint64_t found, problem *fault) {
    return problem_set(fault, PROBLEM_MALFORMED_NPY,
                       "The .npy header promises %" PRIu64 " bytes of values, but the file has %s. %s",
                       reader->data_bytes, found < reader->data_bytes ? "fewer" : "more",
                       found < reader->data_bytes ? "Is it cut short? With curl use --data-binary, not -d."
                       : reader->first.type.bytes ? "Send two arrays in the file."
                                                  : "Send one array in a file.");
}

static bool read_header(npy_reader *reader, const char *text, problem *fault) {
    description array = {0};
    matrix *values = &reader->values;
    if (!parse_description(text, &array))
        return problem_set(
            fault, PROBLEM_MALFORMED_NPY,
            "The .npy header is damaged. Save the array again with numpy.save, and with curl use "
            "--data-binary, not -d.");
    if (!parse_type(array.type, &values->type))
        return problem_set(fault, PROBLEM_INVALID_REQUEST,
                           "The .npy file's type is %s. Save plain floats or integers of up to 64 bits.",
                           array.type);
    if (array.dimensions < 1 || array.dimensions > 2)
        return problem_set(fault, PROBLEM_INVALID_REQUEST,
                           "The .npy array has %u dimensions. Reshape it to rows, as in array.reshape(-1, 3).",
                           array.dimensions);
    reader->is_flat = array.dimensions == 1;
    values->rows = reader->is_flat ? array.shape[0] > 0 : array.shape[0];
    values->columns = array.shape[!reader->is_flat];
    values->order = array.by_columns && !reader->is_flat ? MATRIX_BY_COLUMNS : MATRIX_BY_ROWS;
    uint64_t bytes = 0;
    if (__builtin_mul_overflow(values->rows, values->columns, &bytes) ||
        __builtin_mul_overflow(bytes, values->type.bytes, &bytes) || values->columns > INT64_MAX)
        return problem_set(fault, PROBLEM_MALFORMED_NPY,
                           "The .npy header gives a shape that no file could hold.");
    reader->data_bytes = bytes;
    reader->has_header = true;
    const uint64_t rest = reader->expected_bytes - reader->header.length;
    if (reader->expected_bytes && (reader->awaits_second ? rest < bytes : rest != bytes))
        return refuse_length(reader, rest, fault);
    if (bytes > limit_of(LIMIT_BODY)) {
        problem_set(fault, PROBLEM_TOO_LARGE,
                    "The .npy file has %" PRIu64 " bytes of values. Send it in parts.", bytes);
        return limit_explain(fault, LIMIT_BODY);
    }
    return true;
}

static bool refuse_magic(const npy_reader *reader, problem *fault) {
    if (reader->first.type.bytes)
        return problem_set(fault, PROBLEM_MALFORMED_NPY,
                           "What follows the first array is not in .npy form. Write both with numpy.save.");
    const buffer *header = &reader->header;
    bool is_zip = header->length >= 2 && memcmp(header->data, "PK", 2) == 0;
    return problem_set(
        fault, PROBLEM_MALFORMED_NPY, "%s",
        is_zip ? "The body is a zip archive, such as .npz. Save one array with numpy.save."
               : "The body is not a .npy file. Send one from numpy.save with curl --data-binary @file, "
                 "or send JSON under another Content-Type.");
}

static void fill_header(buffer *header, size_t goal, const char **data, const char *end) {
    size_t taken = header->length < goal ? MIN(goal - header->length, (size_t)(end - *data)) : 0;
    buffer_add(header, *data, taken);
    *data += taken;
}

static bool feed_header(npy_reader *reader, const char **data, const char *end, problem *fault) {
    buffer *header = &reader->header;
    fill_header(header, PREFIX_BYTES, data, end);
    if (header->length < PREFIX_BYTES)
        return !header->failed || problem_no_memory(fault);
    if (memcmp(header->data, MAGIC, MAGIC_BYTES) != 0)
        return refuse_magic(reader, fault);
    unsigned version = (unsigned char)header->data[MAGIC_BYTES];
    size_t length_bytes = version == 1 ? 2 : 4, start = MAGIC_BYTES + 2 + length_bytes;
    uint32_t length = 0;
    memcpy(&length, header->data + MAGIC_BYTES + 2, length_bytes);
    if (version < 1 || version > 3 || length < 2 || length > LONGEST_HEADER)
        return problem_set(
            fault, PROBLEM_MALFORMED_NPY,
            "The .npy file is not of version 1, 2 or 3 with a header of up to 64 KiB. With curl use "
            "--data-binary, not -d.");
    fill_header(header, start + length, data, end);
    if (header->failed)
        return problem_no_memory(fault);
    return header->length < start + length || read_header(reader, header->data + start, fault);
}

void npy_begin(npy_reader *reader, bool has_two, uint64_t expected_bytes, const segment_sink *sink) {
    reader->awaits_second = has_two;
    reader->expected_bytes = expected_bytes;
    reader->sink = sink;
}

static uint64_t row_bytes(const npy_reader *reader) {
    return reader->values.columns * reader->values.type.bytes;
}

bool npy_has_whole_rows(const npy_reader *reader) {
    return reader->values.order == MATRIX_BY_ROWS && row_bytes(reader) <= reader->sink->segment_bytes;
}

static bool feed_values(npy_reader *reader, const char *data, const char *end, problem *fault) {
    segment *open = &reader->open;
    while (data < end) {
        size_t goal = reader->sink->segment_bytes;
        goal -= npy_has_whole_rows(reader) ? goal % row_bytes(reader) : 0;
        if (!open->text.data && !slab_take(&open->text, fault))
            return false;
        size_t taken = MIN((size_t)(end - data), goal - open->items.length);
        if (reader->sink->is_for_gpu)
            copy_uncached(open->text.data + open->items.length, data, taken);
        else
            memcpy(open->text.data + open->items.length, data, taken);
        data += taken;
        open->items.length += taken;
        reader->received += taken;
        bool is_last = reader->received == reader->data_bytes;
        if (!is_last && open->items.length < goal)
            continue;
        segment piece = *open;
        piece.is_raw = true;
        piece.ending = is_last ? SEGMENT_LAST : SEGMENT_MORE;
        piece.likely_total = reader->start + reader->data_bytes;
        *open = (segment){.stored_at = reader->start + reader->received};
        if (!reader->sink->take(reader->sink->context, &piece, fault))
            return false;
    }
    return true;
}

static void begin_second(npy_reader *reader) {
    const uint64_t start = reader->data_bytes, passed = reader->header.length + start;
    buffer_free(&reader->header);
    *reader = (npy_reader){reader->sink, reader->expected_bytes ? reader->expected_bytes - passed : 0,
                           .first = reader->values, .start = start, .open = {.stored_at = start}};
}

bool npy_feed(npy_reader *reader, const char *data, size_t length, problem *fault) {
    for (const char *end = data + length; data < end;) {
        if (!reader->has_header && !feed_header(reader, &data, end, fault))
            return false;
        const uint64_t taken = MIN((uint64_t)(end - data), reader->data_bytes - reader->received);
        if (data + taken < end && !reader->awaits_second)
            return refuse_length(reader, UINT64_MAX, fault);
        if (!feed_values(reader, data, data + taken, fault))
            return false;
        if ((data += taken) < end)
            begin_second(reader);
    }
    return true;
}

bool npy_finish(const npy_reader *reader, problem *fault) {
    if (reader->header.length < PREFIX_BYTES)
        return refuse_magic(reader, fault);
    if (!reader->has_header)
        return problem_set(fault, PROBLEM_MALFORMED_NPY,
                           "The .npy file ends inside its header. With curl use --data-binary, not -d.");
    if (reader->received != reader->data_bytes)
        return refuse_length(reader, reader->received, fault);
    return !reader->awaits_second ||
           problem_set(fault, PROBLEM_INVALID_REQUEST,
                       "The .npy file has one array, and needs two. Call numpy.save twice on one open file: "
                       "with the indices, and then with the values.");
}

void npy_free(npy_reader *reader) {
    slab_return(&reader->open.text);
    buffer_free(&reader->header);
}

void npy_write_header(buffer *out, const char *type, uint64_t rows, uint64_t columns) {
    enum { HEADER_BYTES = 128, TEXT_BYTES = HEADER_BYTES - MAGIC_BYTES - 4 };
    char second[24] = "", text[TEXT_BYTES];
    if (columns > 0)
        snprintf(second, sizeof second, " %" PRIu64, columns);
    snprintf(text, sizeof text, "{'descr': '%s', 'fortran_order': False, 'shape': (%" PRIu64 ",%s), }", type,
             rows, second);
    buffer_add_string(out, MAGIC);
    buffer_add(out, (const char[]){1, 0, TEXT_BYTES, 0}, 4);
    buffer_print(out, "%-*s\n", TEXT_BYTES - 1, text);
}
