// /v1/map: which index each thread of a launch gets, or which elements it touches in a kernel.
#include "engine/code/trace.h"
#include "engine/diagram.h"
#include "engine/launch.h"
#include "routes/decode.h"
#include "routes/describe.h"
#include "routes/encode.h"
#include "routes/routes.h"
#include "json/fields.h"

#include <inttypes.h>
#include <stdio.h>

#define CPU_US_PER_CELL 0.002

#define TABLE_COLUMN_NAME(id, name, value) name,
static const char *const thread_columns[] = {TABLE_COLUMNS(TABLE_COLUMN_NAME) NULL};
static const char *const column_names[] = {TABLE_COLUMNS(TABLE_COLUMN_NAME) "line", "kind", "certain", NULL};

typedef struct {
    listed_job table; // for a scheme, without a list
    bool is_scheme, is_kernel;
    reply_format format;
    uint64_t offset, count, element_bytes;
} map_page;

static bool add_column(map_page *page, const json_t *list, size_t item, problem *fault) {
    listed_job *table = &page->table;
    int column = 0;
    if (!fields_item_choice(list, "columns", item, page->is_kernel ? column_names : thread_columns, &column,
                            fault))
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

static bool decode_columns(request *call, map_page *page) {
    static const uint8_t usual[] = {COLUMN_BLOCK, COLUMN_THREAD, COLUMN_INDEX,
                                    COLUMN_LINE,  COLUMN_KIND,   COLUMN_CERTAIN};
    if (!json_object_get(call->fields, "columns")) {
        page->table.column_count = page->is_kernel ? sizeof usual : 3;
        memcpy(page->table.columns, usual, sizeof usual);
        return true;
    }
    json_t *list = fields_list(call->fields, "columns", &call->fault);
    bool ok =
        list && (json_array_size(list) > 0 ||
                 problem_at(&call->fault, PROBLEM_INVALID_REQUEST, "/columns",
                            "\"columns\" is empty. Name at least one, such as \"index\", or leave it out."));
    for (size_t item = 0; ok && item < json_array_size(list); item++)
        ok = add_column(page, list, item, &call->fault);
    json_decref(list);
    return ok;
}

static limit_id limit_on_rows(const map_page *page) {
    return page->format == FORMAT_DIAGRAM ? LIMIT_DIAGRAM_ROWS : LIMIT_ROWS;
}

static bool check_rows(request *call, const map_page *page) {
    if (page->count <= limit_of(limit_on_rows(page)))
        return true;
    problem_at(&call->fault, PROBLEM_TOO_MUCH_WORK, "/limit",
               "The reply would have %s%" PRIu64 " %s. Ask for a page of them with \"offset\" and \"limit\".",
               page->is_kernel ? "at least " : "", page->count, page->is_kernel ? "accesses" : "threads");
    return limit_explain(&call->fault, limit_on_rows(page));
}

// A kernel's rows are not known until they are listed, so it may list one more than the limit allows.
static bool decode_page(request *call, map_page *page) {
    uint64_t rows = page->is_kernel ? UINT64_MAX : layout_threads(&page->table.launch);
    if (!decode_range(call, rows, &page->offset, &page->count))
        return false;
    if (page->is_kernel)
        page->count = MIN(page->count, limit_of(LIMIT_ROWS) + 1);
    if (page->is_kernel && page->format == FORMAT_DIAGRAM)
        return problem_at(
            &call->fault, PROBLEM_INVALID_REQUEST, "/format",
            "A diagram has one index a thread, and a kernel may have many. Use json, csv or npy.");
    return page->is_kernel || check_rows(call, page);
}

// JSON goes column by column, so each column must repay its own trip to the GPU. Binary cells cost little.
static bool place_scheme(request *call, const map_page *page) {
    double cells = (double)page->count * (page->format == FORMAT_JSON  ? 1
                                          : page->format == FORMAT_CSV ? page->table.column_count
                                          : page->format == FORMAT_NPY ? page->table.column_count / 3.0
                                                                       : 1 / 3.0);
    return work_place(&call->job, cells * CPU_US_PER_CELL, &call->fault);
}

static bool list_code(request *call, map_page *page) {
    subject about;
    uint32_t memory = 0;
    bool ok = describe_subject(call, &page->table.launch, &about) && describe_buffer(call, &about, &memory) &&
              (page->is_kernel ? trace_accesses(&about, memory, page->offset, &page->count, &call->fault)
                               : trace_indices(&about, page->offset, page->count, &call->fault)) &&
              check_rows(call, page) && describe_finish(call, &about);
    page->element_bytes = ok ? about.code->buffers.items[memory].element_bytes : 0;
    subject_free(&about);
    const void *list = call->job.values.data;
    page->table.first = page->offset;
    page->table.indices = page->is_kernel ? NULL : list;
    page->table.accesses = page->is_kernel ? list : NULL;
    return ok;
}

static text_job job_of(const map_page *page, text_format format, const uint8_t *columns, uint8_t count) {
    text_job job = {JOB_LISTED, format, .listed = page->table};
    if (page->is_scheme)
        job = (text_job){JOB_TABLE, format, .table = {page->table.launch, .column_count = count}};
    else
        job.listed.column_count = count;
    memcpy(page->is_scheme ? job.table.columns : job.listed.columns, columns, count);
    return job;
}

static void encode_json(request *call, const map_page *page) {
    encode_open(call);
    encode_integer(call, "threads", layout_threads(&page->table.launch));
    encode_integer(call, "offset", page->offset);
    encode_integer(call, "count", page->count);
    if (page->is_kernel)
        encode_integer(call, "element_bytes", page->element_bytes);
    if (page->is_scheme) {
        buffer code = {0};
        launch_write_code(&page->table.launch, &code);
        encode_string(call, "code", code.failed ? NULL : code.data);
        buffer_free(&code);
    }
    encode_name(call, "columns", "{");
    for (uint32_t i = 0; i < page->table.column_count; i++) {
        text_job column = job_of(page, TEXT_JSON, &page->table.columns[i], 1);
        encode_name(call, column_names[page->table.columns[i]], "[");
        stream_add_list(&call->reply, &column, page->offset, page->count);
        buffer_add_string(&call->reply.text, "]");
    }
    buffer_add_string(&call->reply.text, "}");
}

static void encode_rows(request *call, const map_page *page) {
    const listed_job *table = &page->table;
    if (page->format == FORMAT_NPY)
        npy_write_header(&call->reply.text, "<i8", page->count, table->column_count);
    for (uint32_t i = 0; page->format == FORMAT_CSV && i < table->column_count; i++) {
        buffer_add_string(&call->reply.text, column_names[table->columns[i]]);
        buffer_add_string(&call->reply.text, i + 1 < table->column_count ? "," : "\n");
    }
    text_job rows = job_of(page, (text_format)page->format, table->columns, table->column_count);
    stream_add_list(&call->reply, &rows, page->offset, page->count);
}

static bool answer_map(request *call) {
    map_page page = {.is_scheme = !describe_has_code(call)};
    page.is_kernel = json_object_get(call->fields, "source") || json_object_get(call->fields, "ptx");
    if (!decode_launch(call, &page.table.launch) || !decode_columns(call, &page) ||
        !decode_format(call, FORMATS_OF_ROWS | 1 << FORMAT_DIAGRAM, &page.format) ||
        !decode_page(call, &page) || !(page.is_scheme ? place_scheme(call, &page) : list_code(call, &page)))
        return false;
    if (page.format == FORMAT_DIAGRAM) {
        text_job indices = job_of(&page, TEXT_BINARY, &(uint8_t){COLUMN_INDEX}, 1);
        return diagram_draw(&call->job, &page.table.launch, &indices, page.offset, page.count,
                            &call->reply.text, &call->fault);
    }
    if (page.format == FORMAT_JSON)
        encode_json(call, &page);
    else
        encode_rows(call, &page);
    return true;
}

const route map_route = {
    .path = "/v1/map",
    .methods = METHOD_GET | METHOD_POST,
    .form = {.fields = (const char *const[]){LAUNCH_FIELDS, CODE_FIELDS, "buffer", "columns", "offset", "limit",
                                             "format", "backend", NULL}},
    .is_lengthy = describe_has_code,
    .answer = answer_map,
};
