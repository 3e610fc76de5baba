// /v1/map: which index each thread of a launch gets.
#include "engine/diagram.h"
#include "engine/launch.h"
#include "routes/decode.h"
#include "routes/encode.h"
#include "routes/routes.h"
#include "json/fields.h"

#include <inttypes.h>
#include <stdio.h>

#define CPU_US_PER_CELL 0.007

#define TABLE_COLUMN_NAME(id, name, value) name,
static const char *const column_names[] = {TABLE_COLUMNS(TABLE_COLUMN_NAME) NULL};

typedef struct {
    table_job table;
    reply_format format;
    uint64_t offset, count;
} map_page;

static bool add_column(table_job *table, const json_t *list, size_t item, problem *fault) {
    int column = 0;
    if (!fields_item_choice(list, "columns", item, column_names, &column, fault))
        return false;
    if (!memchr(table->columns, column, table->column_count)) {
        table->columns[table->column_count++] = (uint8_t)column;
        return true;
    }
    problem_set(fault, PROBLEM_INVALID_REQUEST, "The column \"%s\" is repeated. Name it once.",
                column_names[column]);
    snprintf(fault->pointer, sizeof fault->pointer, "/columns/%zu", item);
    return false;
}

static bool decode_columns(request *call, table_job *table) {
    if (!json_object_get(call->fields, "columns")) {
        *table = (table_job){table->launch, {COLUMN_BLOCK, COLUMN_THREAD, COLUMN_INDEX}, 3};
        return true;
    }
    json_t *list = fields_list(call->fields, "columns", &call->fault);
    bool ok =
        list && (json_array_size(list) > 0 ||
                 problem_at(&call->fault, PROBLEM_INVALID_REQUEST, "/columns",
                            "\"columns\" is empty. Name at least one, such as \"index\", or leave it out."));
    for (size_t item = 0; ok && item < json_array_size(list); item++)
        ok = add_column(table, list, item, &call->fault);
    json_decref(list);
    return ok;
}

static bool decode_page(request *call, map_page *page) {
    uint64_t threads = layout_threads(&page->table.launch), wanted = UINT64_MAX;
    if (!fields_count(call->fields, "offset", &page->offset, &call->fault) ||
        !fields_count(call->fields, "limit", &wanted, &call->fault))
        return false;
    page->count = MIN(wanted, threads - MIN(page->offset, threads));
    limit_id most = page->format == FORMAT_DIAGRAM ? LIMIT_DIAGRAM_ROWS : LIMIT_ROWS;
    if (page->count <= limit_of(most))
        return true;
    problem_at(&call->fault, PROBLEM_TOO_MUCH_WORK, "/limit",
               "The reply would have %" PRIu64
               " threads. Ask for a page of them with \"offset\" and \"limit\".",
               page->count);
    return limit_explain(&call->fault, most);
}

static void encode_json(request *call, const map_page *page) {
    buffer code = {0};
    launch_write_code(&page->table.launch, &code);
    encode_open(call);
    encode_integer(call, "threads", layout_threads(&page->table.launch));
    encode_integer(call, "offset", page->offset);
    encode_integer(call, "count", page->count);
    encode_string(call, "code", code.failed ? NULL : code.data);
    buffer_free(&code);
    encode_name(call, "columns", "{");
    for (uint32_t i = 0; i < page->table.column_count; i++) {
        text_job column = {JOB_TABLE, TEXT_JSON, .table = {page->table.launch, {page->table.columns[i]}, 1}};
        encode_name(call, column_names[page->table.columns[i]], "[");
        stream_add_list(&call->reply, &column, page->offset, page->count);
        buffer_add_string(&call->reply.text, "]");
    }
    buffer_add_string(&call->reply.text, "}");
}

static void encode_rows(request *call, const map_page *page) {
    const table_job *table = &page->table;
    if (page->format == FORMAT_NPY)
        npy_write_header(&call->reply.text, "<i8", page->count, table->column_count);
    for (uint32_t i = 0; page->format == FORMAT_CSV && i < table->column_count; i++) {
        buffer_add_string(&call->reply.text, column_names[table->columns[i]]);
        buffer_add_string(&call->reply.text, i + 1 < table->column_count ? "," : "\n");
    }
    text_job rows = {JOB_TABLE, (text_format)page->format, .table = *table};
    stream_add_list(&call->reply, &rows, page->offset, page->count);
}

static bool answer_map(request *call) {
    map_page page = {0};
    if (!decode_launch(call, &page.table.launch) || !decode_columns(call, &page.table) ||
        !decode_format(call, FORMAT_DIAGRAM, &page.format) || !decode_page(call, &page))
        return false;
    // JSON goes column by column, so each column must repay its own trip to the GPU. Binary cells cost little.
    double cells = (double)page.count * (page.format == FORMAT_JSON  ? 1
                                         : page.format == FORMAT_CSV ? page.table.column_count
                                         : page.format == FORMAT_NPY ? page.table.column_count / 3.0
                                                                     : 1 / 3.0);
    if (!work_place(&call->job, cells * CPU_US_PER_CELL, &call->fault))
        return false;
    if (page.format == FORMAT_DIAGRAM)
        return diagram_draw(&call->job, &page.table.launch, page.offset, page.count, &call->reply.text,
                            &call->fault);
    if (page.format == FORMAT_JSON)
        encode_json(call, &page);
    else
        encode_rows(call, &page);
    return true;
}

const route map_route = {
    .path = "/v1/map",
    .methods = METHOD_GET | METHOD_POST,
    .form = {.fields =
                 (const char *const[]){LAUNCH_FIELDS, "columns", "offset", "limit", "format", "backend", NULL}},
    .answer = answer_map,
};
