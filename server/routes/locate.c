// /v1/locate: which threads of a launch have an index.
#include "base/slab.h"
#include "engine/code/trace.h"
#include "routes/decode.h"
#include "routes/describe.h"
#include "routes/encode.h"
#include "routes/routes.h"
#include "json/fields.h"

#include <inttypes.h>
#include <stdlib.h>

#define CPU_US_PER_INDEX 0.03
#define BYTES_PER_INDEX 7

static bool decode_from_block(request *call, locate_job *locate) {
    axes grid = locate->launch.grid;
    locate->has_from_block = json_object_get(call->fields, "from_block");
    if (!fields_axes(call->fields, "from_block", &locate->from_block, &call->fault))
        return false;
    return axes_inside(locate->from_block, grid) ||
           problem_at(&call->fault, PROBLEM_INVALID_REQUEST, "/from_block",
                      "\"from_block\" is outside the grid, whose blocks run from (0, 0, 0) to (%" PRIu64
                      ", %" PRIu64 ", %" PRIu64 ").",
                      grid.x - 1, grid.y - 1, grid.z - 1);
}

// Indices that came as a query parameter or a lone number, and so were not stored with the body.
static bool store_listed(request *call, uint64_t *count) {
    json_t *list = fields_list(call->fields, "indices", &call->fault);
    *count = json_array_size(list);
    int64_t *indices = calloc(*count + 1, sizeof *indices);
    bool ok = list && (indices || problem_no_memory(&call->fault));
    for (size_t item = 0; ok && item < *count; item++)
        ok = fields_item_integer(list, "indices", item, &indices[item], &call->fault);
    ok = ok && work_place(&call->job, (double)*count * CPU_US_PER_INDEX, &call->fault) &&
         store_write(&call->job.values, 0, indices, *count * sizeof *indices, 0, &call->fault);
    free(indices);
    json_decref(list);
    return ok;
}

static bool decode_indices(request *call, uint64_t *count) {
    if (!call->is_npy && !body_array(&call->body, "indices"))
        return decode_require(call, "indices", "[34, 35]") && store_listed(call, count);
    bulk_array stored;
    bool ok = decode_flat(call, 0, "[34, 35]", &stored) && work_place(&call->job, 0, &call->fault);
    *count = stored.count;
    return ok;
}

// Users' code has no closed form, so its whole launch is searched.
static bool search_code(request *call, uint64_t count, text_job *results, uint64_t *rows) {
    const locate_job asked = results->locate;
    subject about;
    uint32_t memory = 0;
    bool ok =
        describe_subject(call, &asked.launch, &about) && describe_buffer(call, &about, &memory) &&
        trace_owners(&about, memory, count, axes_flatten(asked.from_block, asked.launch.grid), &call->fault);
    for (uint64_t i = 0; ok && results->format == TEXT_BINARY && i < count; i++)
        *rows += locate_rows(((const listed_owners *)(void *)call->job.values.data)[i].count);
    ok = ok && describe_finish(call, &about);
    subject_free(&about);
    *results =
        (text_job){JOB_LISTED, results->format,
                   .listed = {asked.launch, .owners = (const listed_owners *)(void *)call->job.values.data,
                              .has_from_block = asked.has_from_block}};
    return ok;
}

// A .npy header needs them before any is written.
static bool count_rows(request *call, uint64_t count, const text_job *results, uint64_t *rows) {
    if (results->format != TEXT_BINARY || text_job_is_even(results)) {
        *rows = count;
        return true;
    }
    backend *runner = work_backend(&call->job);
    slab room = {0};
    bool ok = slab_take(&room, &call->fault);
    int64_t *indices = (int64_t *)(void *)room.data;
    launch_thread owner;
    for (uint64_t first = 0, taken = 0; ok && first < count; first += taken) {
        taken = MIN(count - first, SLAB_BYTES / sizeof *indices);
        ok = runner->run->copy(runner, indices, results->locate.indices + first, taken * sizeof *indices,
                               &call->fault);
        for (uint64_t i = 0; ok && i < taken; i++)
            *rows += locate_rows(layout_locate(&results->locate.launch, indices[i], &owner));
    }
    slab_return(&room);
    return ok;
}

static bool answer_locate(request *call) {
    locate_job asked = {.has_from_block = false};
    reply_format format = FORMAT_JSON;
    uint64_t count = 0, rows = 0;
    if (!decode_launch(call, &asked.launch) || !decode_from_block(call, &asked) ||
        !decode_format(call, FORMATS_OF_ROWS, &format) || !decode_indices(call, &count) ||
        !decode_check_rows(call, "/indices", count))
        return false;
    asked.indices = (const int64_t *)(void *)call->job.values.data;
    text_job results = {JOB_LOCATE, (text_format)format, .locate = asked};
    if (!(describe_has_code(call) ? search_code(call, count, &results, &rows)
                                  : count_rows(call, count, &results, &rows)))
        return false;

    if (format == FORMAT_JSON) {
        encode_open(call);
        encode_name(call, "results", "[");
    } else if (format == FORMAT_CSV) {
        buffer_add_string(&call->reply.text,
                          asked.has_from_block ? LOCATE_HEADING ",in_block\n" : LOCATE_HEADING "\n");
    } else {
        npy_write_header(&call->reply.text, "<i8", rows, LOCATE_COLUMNS + asked.has_from_block);
    }
    stream_add_list(&call->reply, &results, 0, count);
    if (format == FORMAT_JSON)
        buffer_add_string(&call->reply.text, "]");
    return true;
}

const route locate_route = {
    .path = "/v1/locate",
    .methods = METHOD_GET | METHOD_POST,
    .form = {(const char *const[]){LAUNCH_FIELDS, CODE_FIELDS, "buffer", "indices", "from_block", "format",
                                   "backend", NULL},
             {{"indices", BULK_INTEGERS}}},
    .npy_arrays = 1,
    .cpu_ns_per_byte = CPU_US_PER_INDEX * 1000 / BYTES_PER_INDEX,
    .is_lengthy = describe_has_code,
    .answer = answer_locate,
};
