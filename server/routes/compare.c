// /v1/norm/compare: how fast each way to load 3-vectors is on this card.
#include "engine/compare.h"
#include "pool/pool.h"
#include "routes/decode.h"
#include "routes/encode.h"
#include "routes/routes.h"
#include "json/fields.h"

// Too many for an L2 cache to hold, even as floats.
enum { USUAL_COUNT = 1 << 24 };

static bool decode_vectors(request *call, compare_job *vectors) {
    if (!fields_count(call->fields, "count", &vectors->count, &call->fault) ||
        !decode_dtype(call, &vectors->single))
        return false;
    if (vectors->count == 0)
        return problem_at(&call->fault, PROBLEM_INVALID_REQUEST, "/count",
                          "\"count\" is the number of vectors to time, and is at least 1.");
    if (vectors->count <= limit_of(LIMIT_ROWS))
        return true;
    problem_at(&call->fault, PROBLEM_TOO_MUCH_WORK, "/count", "These are too many vectors. Lower \"count\".");
    return limit_explain(&call->fault, LIMIT_ROWS);
}

static void encode_times(request *call, const compare_job *vectors, const compare_result *result) {
    encode_real(call, "ms", result->ms);
    encode_real(call, "fastest_ms", result->fastest_ms);
    encode_real(call, "slowest_ms", result->slowest_ms);
    encode_real(call, "gb_per_s", (double)compare_moved_bytes(vectors) / result->ms / 1e6);
}

static void encode_results(request *call, const compare_job *vectors, const compare_result *results) {
    buffer *text = &call->reply.text;
    encode_name(call, compare_way_names[COMPARE_COPY], "{");
    encode_times(call, vectors, &results[COMPARE_COPY]);
    buffer_add_string(text, "}");
    encode_name(call, "variants", "[");
    for (compare_way way = COMPARE_COPY + 1; way < COMPARE_WAY_COUNT; way++) {
        buffer_add_string(text, "{");
        encode_string(call, "name", compare_way_names[way]);
        encode_times(call, vectors, &results[way]);
        encode_real(call, "fraction_of_copy", results[COMPARE_COPY].ms / results[way].ms);
        encode_integer(call, "registers", (uint64_t)results[way].registers);
        buffer_add_string(text, way + 1 < COMPARE_WAY_COUNT ? "}," : "}]");
    }
}

static bool answer_compare(request *call) {
    compare_job vectors = {.count = USUAL_COUNT};
    compare_result results[COMPARE_WAY_COUNT];
    if (!decode_vectors(call, &vectors) || !work_place_on_gpu(&call->job, &call->fault) ||
        !compare_run(&call->job, &vectors, results, &call->fault))
        return false;
    uint64_t bytes = compare_moved_bytes(&vectors);
    encode_open(call);
    encode_integer(call, "count", vectors.count);
    encode_string(call, "dtype", decode_dtype_names[vectors.single]);
    encode_integer(call, "bytes", bytes);
    encode_integer(call, "cache_bytes", pool_describe(work_backend(&call->job)->device).cache_bytes);
    encode_results(call, &vectors, results);
    return true;
}

const route compare_route = {
    .path = "/v1/norm/compare",
    .methods = METHOD_POST,
    .form = {.fields = (const char *const[]){"count", "dtype", "backend", NULL}},
    .is_gpu_only = true,
    .is_lengthy = request_is_always_lengthy,
    .answer = answer_compare,
};
