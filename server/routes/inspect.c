// /v1/inspect: each kernel's registers, memory and occupancy, and the PTX.
#include "engine/code/inspect.h"
#include "base/clock.h"
#include "routes/decode.h"
#include "routes/encode.h"
#include "routes/hardware.h"
#include "routes/parameters.h"
#include "routes/routes.h"
#include "json/fields.h"
#include "json/place.h"

typedef struct {
    request *call;
    hardware_fields given;
    const char *source, *name;
    bool wants_parameters;
    inspection result;
} inspect_call;

static void inspect(void *context) {
    inspect_call *job = context;
    arena *memory = &job->result.memory;
    job->source = decode_text(job->call, memory, "source");
    job->name = decode_text(job->call, memory, "kernel");
    double started = clock_ms();
    inspect_source(&job->result, job->source, job->name, job->given.chip, job->given.name);
    job->call->job.compile_ms = clock_ms() - started;
}

static void encode_kernel(request *call, const hardware_fields *given, const inspected_kernel *kernel,
                          bool *ok) {
    const kernel_report *usage = &kernel->usage;
    const kernel_needs needs = {usage->registers, usage->shared_bytes + given->shared_bytes, usage->barriers,
                                kernel->most_threads};
    json_t *names = json_array(), *homes = json_array();
    LIST_EACH(use, kernel->specials) {
        *ok &= json_array_append_new(names, json_string(use->name)) == 0;
        *ok &= json_array_append_new(homes, json_pack("{ss,ss*,ss?,ss*}", "register", use->name, "variable",
                                                      use->variable, "lives_in", use->home, "address",
                                                      use->address)) == 0;
    }
    occupancy fit = given->has_block ? occupancy_of(given->chip, &needs, (int)axes_volume(given->block))
                                     : occupancy_best(given->chip, &needs);
    encode_member(call, "name", place_quote(kernel->name));
    encode_member(call, "symbol", place_quote(kernel->symbol));
    encode_integer(call, "registers", usage->registers);
    encode_integer(call, "local_bytes", usage->local_bytes);
    encode_integer(call, "spill_bytes", usage->spill_store_bytes);
    encode_integer(call, "spill_load_bytes", usage->spill_load_bytes);
    encode_integer(call, "shared_bytes", usage->shared_bytes);
    encode_integer(call, "parameter_bytes", kernel->parameter_bytes);
    encode_member(call, "special_registers", names);
    encode_member(call, "locations", homes);
    hardware_encode_occupancy(call, fit);
}

static bool encode_inspection(const inspect_call *job) {
    buffer *out = &job->call->reply.text;
    bool ok = true;
    json_t *parameters = NULL;
    if (job->wants_parameters && job->result.kernels.count == 1 &&
        !(parameters = parameters_describe(job->call, job->source, job->name)))
        return false;
    encode_open(job->call);
    encode_string(job->call, "arch", job->given.name);
    encode_name(job->call, "kernels", "[");
    LIST_EACH(kernel, job->result.kernels) {
        buffer_add_string(out, kernel == job->result.kernels.items ? "{" : ",{");
        encode_kernel(job->call, &job->given, kernel, &ok);
        if (parameters)
            encode_member(job->call, "parameters", parameters);
        buffer_add_string(out, "}");
    }
    buffer_add_string(out, "]");
    json_t *templates = job->result.templates.count ? json_array() : NULL;
    LIST_EACH(name, job->result.templates)
    ok &= json_array_append_new(templates, place_quote(*name)) == 0;
    if (templates)
        encode_member(job->call, "uninstantiated", templates);
    encode_member(job->call, "ptx", place_quote(job->result.compiled.ptx.data));
    return ok || problem_no_memory(&job->call->fault);
}

static bool decode_parameters(request *call, bool *is_wanted) {
    const json_t *given = json_object_get(call->fields, "parameters");
    int choice = json_is_true(given);
    bool ok = json_is_boolean(given) ||
              fields_choice(call->fields, "parameters", (const char *const[]){"false", "true", NULL}, &choice,
                            &call->fault);
    *is_wanted = choice;
    return ok;
}

static bool answer_inspect(request *call) {
    inspect_call job = {.call = call};
    bool ok = decode_require(call, "source", "\"__global__ void k() {}\"") &&
              hardware_decode(call, &job.given) && decode_parameters(call, &job.wants_parameters) &&
              arena_try(&job.result.memory, inspect, &job, &call->fault) && encode_inspection(&job);
    inspection_free(&job.result);
    return ok;
}

const route inspect_route = {
    .path = "/v1/inspect",
    .methods = METHOD_POST,
    .form = {.fields = (const char *const[]){"source", "kernel", "parameters", HARDWARE_FIELDS, NULL}},
    .is_lengthy = request_is_always_lengthy,
    .answer = answer_inspect,
};
