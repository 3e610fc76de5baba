// /v1/locate: which threads of a launch have an index.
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

// Users' code has no closed form, so its whole launch is searched.
static bool search_code(request *call, uint64_t count, text_job *results) {
    const locate_job asked = results->locate;
    subject about;
    uint32_t memory = 0;
    bool ok =
        describe_subject(call, &asked.launch, &about) && describe_buffer(call, &about, &memory) &&
        trace_owners(&about, memory, count, axes_flatten(asked.from_block, asked.launch.grid), &call->fault) &&
        describe_finish(call, &about);
    subject_free(&about);
    *results =
        (text_job){JOB_LISTED, TEXT_JSON,
                   .listed = {asked.launch, .owners = (const listed_owners *)(void *)call->job.values.data,
                              .has_from_block = asked.has_from_block}};
    return ok;
}

static bool answer_locate(request *call) {
    text_job results = {JOB_LOCATE, TEXT_JSON, .locate = {.has_from_block = false}};
    if (!decode_launch(call, &results.locate.launch) || !decode_from_block(call, &results.locate) ||
        !decode_require(call, "indices", "[34, 35]"))
        return false;
    const bulk_array *lifted = body_array(&call->body, "indices");
    uint64_t count = lifted ? lifted->count : 0;
    if (!(lifted ? work_place(&call->job, 0, &call->fault) : store_listed(call, &count)) ||
        !decode_check_rows(call, "/indices", count))
        return false;
    results.locate.indices = (const int64_t *)(void *)call->job.values.data;
    if (describe_has_code(call) && !search_code(call, count, &results))
        return false;

    encode_open(call);
    encode_name(call, "results", "[");
    stream_add_list(&call->reply, &results, 0, count);
    buffer_add_string(&call->reply.text, "]");
    return true;
}

const route locate_route = {
    .path = "/v1/locate",
    .methods = METHOD_GET | METHOD_POST,
    .form = {(const char *const[]){LAUNCH_FIELDS, CODE_FIELDS, "buffer", "indices", "from_block", "backend",
                                   NULL},
             {{"indices", BULK_INTEGERS}}},
    .cpu_ns_per_byte = CPU_US_PER_INDEX * 1000 / BYTES_PER_INDEX,
    .is_lengthy = describe_has_code,
    .answer = answer_locate,
};
