// /v1/norm: the length of each of many vectors.
#include "base/clock.h"
#include "routes/decode.h"
#include "routes/encode.h"
#include "routes/routes.h"
#include "json/fields.h"

#include <inttypes.h>
#include <stdio.h>

static const char *const axis_fields[] = {"x", "y", "z"}, *const axis_pointers[] = {"/x", "/y", "/z"};

static bool decode_kind(request *call, norm_kind *kind) {
    static const char *const orders[] = {"1", "2", "inf", "infinity", NULL};
    int order = NORM_TWO;
    bool ok =
        fields_choice(call->fields, "ord", orders, &order, &call->fault) && decode_dtype(call, &kind->single);
    kind->order = (norm_order)MIN(order, NORM_MAX);
    return ok;
}

// Checks that the body brings its vectors in exactly one way.
static bool check_sources(request *call) {
    const char *first = call->is_npy ? "the .npy file" : NULL;
    for (const bulk_field *field = call->route->form.bulk; field < call->route->form.bulk + BODY_MOST_ARRAYS;
         field++) {
        char pointer[16];
        if (!json_object_get(call->fields, field->name))
            continue;
        snprintf(pointer, sizeof pointer, "/%s", field->name);
        if (first && (call->is_npy || body_array(&call->body, "vectors")))
            return problem_at(&call->fault, PROBLEM_INVALID_REQUEST, pointer,
                              "\"%s\" cannot go with %s. Send the vectors in one way only.", field->name,
                              first);
        if (!decode_bulk(call, field->name, field->holds == BULK_VECTORS ? "[[3, 4, 0], [1, 2, 2]]" : "[3, 1]"))
            return false;
        first = field->name;
    }
    return first || decode_require(call, "vectors", "[[3, 4, 0], [1, 2, 2]]");
}

static void decode_rows(const bulk_array *array, matrix *values) {
    bool is_flat = array->shape == ARRAY_FLAT;
    values->columns = is_flat ? array->count : array->dimension;
    values->rows = is_flat ? array->count > 0 : array->count / MAX(array->dimension, 1);
}

static bool decode_components(request *call, matrix *values) {
    values->order = MATRIX_SPLIT;
    for (unsigned axis = 0; axis < 3; axis++) {
        const bulk_array *array = body_array(&call->body, axis_fields[axis]);
        if (!array)
            continue;
        if (values->columns < axis)
            return decode_require(call, axis_fields[values->columns], "[3, 1]");
        if (axis > 0 && array->count != values->rows)
            return problem_at(&call->fault, PROBLEM_INVALID_REQUEST, axis_pointers[axis],
                              "\"%s\" has %" PRIu64 " values, but \"x\" has %" PRIu64 ". Give them one length.",
                              axis_fields[axis], array->count, values->rows);
        values->rows = array->count;
        values->starts[values->columns++] = array->start;
    }
    return true;
}

static bool decode_values(request *call, matrix *values) {
    const bulk_array *vectors = body_array(&call->body, "vectors");
    *values = call->is_npy ? call->npy.values : (matrix){.type = {ELEMENT_FLOAT, sizeof(double), false}};
    if (vectors)
        decode_rows(vectors, values);
    else if (!call->is_npy && !decode_components(call, values))
        return false;
    return decode_check_rows(call, vectors && !call->body.is_bare ? "/vectors" : "", values->rows);
}

// Points at the value that is stored at `place`.
static void point_at_value(request *call, const matrix *values, uint64_t place) {
    char *pointer = call->fault.pointer;
    const size_t room = sizeof call->fault.pointer;
    if (values->order == MATRIX_SPLIT) {
        for (unsigned axis = 0; axis < values->columns; axis++)
            if (place - values->starts[axis] < values->rows)
                snprintf(pointer, room, "/%c/%" PRIu64, 'x' + (int)axis, place - values->starts[axis]);
        return;
    }
    bool by_rows = values->order == MATRIX_BY_ROWS;
    uint64_t row = by_rows ? place / values->columns : place % values->rows;
    uint64_t column = by_rows ? place % values->columns : place / values->rows;
    const bulk_array *vectors = body_array(&call->body, "vectors");
    const char *field = vectors && !call->body.is_bare ? "/vectors" : "";
    if (vectors ? vectors->shape == ARRAY_FLAT : call->npy.is_flat)
        snprintf(pointer, room, "%s/%" PRIu64, field, column);
    else if (vectors && vectors->shape == ARRAY_OBJECTS)
        snprintf(pointer, room, "%s/%" PRIu64 "/%c", field, row, 'x' + (int)column);
    else
        snprintf(pointer, room, "%s/%" PRIu64 "/%" PRIu64, field, row, column);
}

static bool needs_narrowing(const norm_job *norm) {
    const matrix *values = &norm->values;
    return norm->kind.single && values->type.kind == ELEMENT_FLOAT && values->type.bytes == sizeof(double) &&
           values->rows > 0 && values->columns > 0;
}

// Readies stored doubles for rounding to floats, and refuses one that is too large.
static bool narrow(request *call, const matrix *values) {
    backend *runner = work_backend(&call->job);
    uint64_t place = UINT64_MAX;
    double started = clock_ms();
    if (!convert_apply_nudges(&call->job.values, call->loading.nudges, &call->fault) ||
        !runner->run->find_overflow(runner, values, &place, &call->fault))
        return false;
    if (place == UINT64_MAX)
        return work_count(&call->job, PHASE_DECODE, started, clock_ms(), 0, &call->fault);
    problem_set(&call->fault, PROBLEM_INVALID_REQUEST,
                "A value is too large for float32, which ends near 3.4e38. Use dtype float64.");
    point_at_value(call, values, place);
    return false;
}

// A binary body's options are all in the query, so the CPU can take each row's norm as the row arrives.
static bool open_npy(request *call) {
    norm_job *rows = &call->loading.rows;
    rows->values = call->npy.values;
    if (!decode_kind(call, &rows->kind) || !decode_check_rows(call, "", rows->values.rows))
        return false;
    call->loading.stores_norms = !work_backend(&call->job)->device && npy_has_whole_rows(&call->npy) &&
                                 !needs_narrowing(rows) &&
                                 rows->values.columns * rows->values.type.bytes >= norm_bytes(rows->kind);
    return true;
}

// The largest size in a row of one norm is that norm.
static norm_job stored_norms(const norm_job *norm) {
    matrix column = {norm->values.data,
                     {ELEMENT_FLOAT, norm_bytes(norm->kind), false},
                     .rows = norm->values.rows,
                     .columns = 1};
    return (norm_job){column, {NORM_MAX, norm->kind.single}};
}

static void encode_norms(request *call, const text_job *norms, uint64_t dimension) {
    const matrix *values = &norms->norm.values;
    if (norms->format == TEXT_JSON) {
        encode_open(call);
        encode_integer(call, "count", values->rows);
        encode_integer(call, "dimension", dimension);
        encode_name(call, "norms", "[");
    } else if (norms->format == TEXT_CSV) {
        buffer_add_string(&call->reply.text, "norm\n");
    } else {
        npy_write_header(&call->reply.text, norms->norm.kind.single ? "<f4" : "<f8", values->rows, 0);
    }
    if (norms->format == TEXT_BINARY && call->loading.stores_norms)
        call->reply.ready = (struct iovec){call->job.values.data, values->rows * values->type.bytes};
    else
        stream_add_list(&call->reply, norms, 0, values->rows);
    if (norms->format == TEXT_JSON)
        buffer_add_string(&call->reply.text, "]");
}

static bool answer_norm(request *call) {
    norm_job norm = {0};
    reply_format format = FORMAT_JSON;
    if (!decode_kind(call, &norm.kind) || !decode_format(call, FORMATS_OF_ROWS, &format) ||
        !check_sources(call) || !decode_values(call, &norm.values) || !work_place(&call->job, 0, &call->fault))
        return false;
    norm.values.data = call->job.values.data;
    if (needs_narrowing(&norm) && !narrow(call, &norm.values))
        return false;
    text_job norms = {JOB_NORM, (text_format)format,
                      .norm = call->loading.stores_norms ? stored_norms(&norm) : norm};
    encode_norms(call, &norms, norm.values.columns);
    return true;
}

const route norm_route = {
    .path = "/v1/norm",
    .methods = METHOD_POST,
    .form = {(const char *const[]){"vectors", "x", "y", "z", "ord", "dtype", "format", "backend", NULL},
             {{"vectors", BULK_VECTORS}, {"x", BULK_NUMBERS}, {"y", BULK_NUMBERS}, {"z", BULK_NUMBERS}}},
    .npy_arrays = 1,
    .open_npy = open_npy,
    .cpu_ns_per_byte = 1,
    .answer = answer_norm,
};
