// /v1/plan: a launch for some data, with its index code and occupancy.
#include "engine/plan.h"
#include "routes/decode.h"
#include "routes/encode.h"
#include "routes/hardware.h"
#include "routes/routes.h"
#include "json/fields.h"

enum { USUAL_REGISTERS = 32 };

static bool decode_registers(request *call, uint64_t *registers) {
    return fields_count(call->fields, "registers", registers, &call->fault) &&
           (*registers <= ARCHITECTURE_MOST_REGISTERS ||
            problem_at(&call->fault, PROBLEM_INVALID_REQUEST, "/registers",
                       "\"registers\" counts those of one thread, which has at most %d.",
                       ARCHITECTURE_MOST_REGISTERS));
}

// Through Jansson a list takes microseconds, which is much of a plan.
static void encode_size(request *call, const char *name, axes size) {
    char text[3 * 21 + 2 + DECIMAL_WRITE_AHEAD];
    memcpy(locate_write_axes(TEXT_PUT(text, "["), size), "]", 2);
    encode_name(call, name, text);
}

static bool answer_plan(request *call) {
    axes extent = {1, 1, 1};
    hardware_fields given;
    kernel_needs needs = {USUAL_REGISTERS, .barriers = 1};
    launch_plan plan;
    if (!decode_require(call, "extent", "[1920, 1080]") ||
        !fields_axes(call->fields, "extent", &extent, &call->fault) || !hardware_decode(call, &given) ||
        !decode_registers(call, &needs.registers))
        return false;
    needs.shared_bytes = given.shared_bytes;
    if (!plan_make(extent, given.has_block ? &given.block : NULL, given.chip, &needs, &plan, &call->fault))
        return false;
    buffer code = {0};
    plan_write_code(&plan, &code);
    encode_open(call);
    encode_size(call, "grid", plan.launch.grid);
    encode_size(call, "block", plan.launch.block);
    encode_integer(call, "threads", layout_threads(&plan.launch));
    encode_integer(call, "idle_threads", layout_threads(&plan.launch) - axes_volume(extent));
    encode_name(call, "folded", plan.is_folded ? "true" : "false");
    encode_string(call, "code", code.failed ? NULL : code.data);
    encode_string(call, "arch", given.name);
    hardware_encode_occupancy(call, plan.fit);
    buffer_free(&code);
    return true;
}

const route plan_route = {
    .path = "/v1/plan",
    .methods = METHOD_GET | METHOD_POST,
    .form = {.fields = (const char *const[]){"extent", "registers", HARDWARE_FIELDS, NULL}},
    .answer = answer_plan,
};
