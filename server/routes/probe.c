// /v1/probe: the special registers of each thread, from a real launch.
#include "engine/probe.h"
#include "routes/decode.h"
#include "routes/encode.h"
#include "routes/routes.h"

static bool answer_probe(request *call) {
    layout launch;
    if (!decode_launch(call, &launch) || !probe_check(&launch, &call->fault))
        return false;
    probe_job probe = {.grid = launch.grid, .block = launch.block};
    if (!decode_range(call, layout_threads(&launch), &probe.first, &probe.count) ||
        !decode_check_rows(call, "/limit", probe.count) || !work_place_on_gpu(&call->job, &call->fault) ||
        !probe_run(&call->job, &probe, &call->fault))
        return false;
    encode_open(call);
    encode_integer(call, "threads", layout_threads(&launch));
    encode_integer(call, "offset", probe.first);
    encode_integer(call, "count", probe.count);
    encode_name(call, "columns", "{");
    for (size_t column = 0; probe_column_names[column]; column++)
        encode_stored(call, probe_column_names[column], (stored_job){STORED_INT64, probe.cells},
                      column * probe.count, probe.count);
    buffer_add_string(&call->reply.text, "}");
    return true;
}

const route probe_route = {
    .path = "/v1/probe",
    .methods = METHOD_POST,
    .form = {.fields = (const char *const[]){"grid", "block", "offset", "limit", "backend", NULL}},
    .is_gpu_only = true,
    .is_lengthy = request_is_always_lengthy,
    .answer = answer_probe,
};
