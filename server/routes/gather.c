// /v1/gather: each thread reads one value, from its block's tile in shared memory if it is there.
#include "engine/gather.h"
#include "engine/launch.h"
#include "routes/decode.h"
#include "routes/encode.h"
#include "routes/routes.h"

#include <inttypes.h>

static bool check_extent(request *call, const layout *launch) {
    axes last = {launch->extent.x - 1, launch->extent.y - 1, launch->extent.z - 1};
    axes covered = launch_covered(launch);
    return axes_inside(last, covered) ||
           problem_at(&call->fault, PROBLEM_INVALID_REQUEST, "/extent",
                      "The launch covers only %" PRIu64 "x%" PRIu64 "x%" PRIu64
                      " of the extent, so some elements have no thread. Use a larger grid.",
                      covered.x, covered.y, covered.z);
}

static bool check_count(request *call, const layout *launch, uint64_t count) {
    if (count == layout_span(launch))
        return decode_check_rows(call, "/indices", count);
    bool has_extent = json_object_get(call->fields, "extent");
    return problem_at(
        &call->fault, PROBLEM_INVALID_REQUEST, "/indices",
        "\"indices\" has a length of %" PRIu64 ", but the %s is %" PRIu64 ". Send one index for each%s.", count,
        has_extent ? "number of elements in the extent" : "number of threads", layout_span(launch),
        has_extent || count > layout_span(launch) ? "" : ", or give the data's size in \"extent\"");
}

static bool decode_input(request *call, gather_input *input) {
    if (!decode_launch(call, &input->launch) || !check_extent(call, &input->launch))
        return false;
    bulk_array indices, values;
    if (!decode_flat(call, 0, "[1, 0]", &indices) || !decode_flat(call, 1, "[0.5, 2]", &values))
        return false;
    input->indices_at = indices.start;
    input->values_at = values.start;
    input->value_count = values.count;
    return check_count(call, &input->launch, indices.count);
}

static void encode_npy(request *call, const char *type, stored_job array, uint64_t count) {
    npy_write_header(&call->reply.text, type, count, 0);
    stream_add_list(&call->reply, &(text_job){JOB_STORED, TEXT_BINARY, .stored = array}, 0, count);
}

static bool answer_gather(request *call) {
    gather_input input;
    gather_output output;
    reply_format format = FORMAT_JSON;
    if (!decode_input(call, &input) || !decode_format(call, 1 << FORMAT_JSON | 1 << FORMAT_NPY, &format) ||
        !work_place(&call->job, 0, &call->fault) || !gather_run(&call->job, &input, &output, &call->fault))
        return false;
    uint64_t count = layout_span(&input.launch);
    if (format == FORMAT_NPY) {
        encode_npy(call, "<f8", output.values, count);
        encode_npy(call, "|b1", output.from_shared, count);
        return true;
    }
    encode_open(call);
    encode_integer(call, "count", count);
    encode_integer(call, "shared_reads", output.shared_reads);
    encode_integer(call, "global_reads", count - output.shared_reads);
    encode_stored(call, "values", output.values, 0, count);
    encode_stored(call, "from_shared", output.from_shared, 0, count);
    return true;
}

const route gather_route = {
    .path = "/v1/gather",
    .methods = METHOD_POST,
    .form = {(const char *const[]){"grid", "block", "extent", "indices", "values", "format", "backend", NULL},
             {{"indices", BULK_INTEGERS}, {"values", BULK_NUMBERS}}},
    .npy_arrays = 2,
    .cpu_ns_per_byte = 0.5, // less than it takes, because a gather makes several trips to the GPU
    .answer = answer_gather,
};
