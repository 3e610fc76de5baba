#include "http/intake.h"

#include "base/clock.h"
#include "json/fields.h"

#include <math.h>
#include <strings.h>

// Binary values need no conversion, so they cost the CPU about this share of what JSON does.
#define NPY_COST 0.2

// Below these, handing text to a worker or copying it past the cache costs more than it saves.
enum { SMALLEST_SHARE = 96 << 10, SMALLEST_UNCACHED = 128 << 10 };

static bool take_segment(void *context, const segment *piece, problem *fault);

bool intake_add_parameter(request *call, const char *name, size_t name_length, const char *value,
                          size_t length) {
    if (name_length == 0 && length == 0)
        return true;
    json_t *text = strlen(name) == name_length && (!value || strlen(value) == length)
                       ? json_stringn(value ? value : "", length)
                       : NULL;
    if (!text)
        return problem_set(&call->fault, PROBLEM_MALFORMED_REQUEST, "The query is not text in UTF-8.");
    bool ok = fields_check_name(call->route->form.fields, name, &call->fault) &&
              (!json_object_get(call->fields, name) || fields_refuse_repeated(name, &call->fault)) &&
              (json_object_set(call->fields, name, text) == 0 || problem_no_memory(&call->fault));
    json_decref(text);
    return ok;
}

static bool read_backend(request *call, const json_t *fields, problem *fault) {
    int choice = (int)call->job.choice;
    bool ok = fields_choice(fields, "backend", backend_choice_names, &choice, fault);
    call->job.choice = (backend_choice)choice;
    return ok;
}

// The CPU gets a middling body in smaller segments, so that several cores share it.
static void aim_sink(request *call, const backend *runner, uint64_t expected_bytes) {
    uint64_t share = expected_bytes && !runner->device ? MAX(expected_bytes / 8, SMALLEST_SHARE) : UINT64_MAX;
    call->sink = (segment_sink){take_segment, call, MIN(runner->piece_bytes, share),
                                runner->device && (!expected_bytes || expected_bytes > SMALLEST_UNCACHED)};
}

// A large body must be placed before its end, by what is known so far.
static bool place_early(request *call, problem *fault) {
    json_t *early = call->is_npy ? NULL : body_peek(&call->body);
    bool ok = !early ||
              (fields_check_names(call->route->form.fields, early, fault) && read_backend(call, early, fault));
    json_decref(early);
    if (!ok || !work_place(&call->job, INFINITY, fault))
        return false;
    if (call->is_npy) // its segments keep their size, and so their whole rows
        return !call->route->open_npy || call->route->open_npy(call);
    aim_sink(call, work_backend(&call->job), call->body.expected_bytes);
    return true;
}

static bool take_segment(void *context, const segment *piece, problem *fault) {
    request *call = context;
    if (piece->ending != SEGMENT_MORE || call->loading.window > 0 || place_early(call, fault))
        return loader_add(&call->loading, piece, fault);
    slab_return(&(slab){piece->text.data, piece->text.capacity});
    return false;
}

static bool has_media_type(const char *header, const char *type) {
    size_t length = strlen(type);
    return header && strncasecmp(header, type, length) == 0 && strchr("; \t", header[length]);
}

bool intake_begin(request *call, const char *content_type, uint64_t expected_bytes) {
    if (!read_backend(call, call->fields, &call->fault))
        return false;
    const backend *likely =
        call->route->is_gpu_only ? backends_cpu() : backends_choose(call->job.choice, INFINITY, &call->fault);
    if (!likely)
        return false;
    aim_sink(call, likely, expected_bytes);
    call->is_npy = has_media_type(content_type, MEDIA_NPY);
    if (call->is_npy && !call->route->npy_arrays)
        return problem_set(&call->fault, PROBLEM_INVALID_REQUEST, "%s takes JSON, not a .npy file.",
                           call->route->path);
    if (call->is_npy)
        npy_begin(&call->npy, call->route->npy_arrays == 2, expected_bytes, &call->sink);
    else
        body_begin(&call->body, &call->route->form, expected_bytes, &call->sink);
    return true;
}

static bool blame(request *call) {
    if (!call->is_npy)
        body_blame(&call->body, &call->fault);
    return false;
}

bool intake_feed(request *call, const char *data, size_t length) {
    bool ok = call->is_npy ? npy_feed(&call->npy, data, length, &call->fault)
                           : body_feed(&call->body, data, length, &call->fault);
    return (ok && loader_collect(&call->loading, &call->fault)) || blame(call);
}

static bool merge_query(request *call, json_t *fields, problem *fault) {
    for (void *member = json_object_iter(call->fields); member;
         member = json_object_iter_next(call->fields, member))
        if (json_object_get(fields, json_object_iter_key(member)))
            return fields_refuse_repeated(json_object_iter_key(member), fault);
    return json_object_update(fields, call->fields) == 0 || problem_no_memory(fault);
}

static bool read_envelope(request *call, problem *fault) {
    double started = clock_ms();
    json_t *fields = body_finish(&call->body, fault);
    if (!fields)
        return false;
    bool ok = fields_check_names(call->route->form.fields, fields, fault) && merge_query(call, fields, fault);
    json_decref(call->fields);
    call->fields = fields;
    return ok && read_backend(call, fields, fault) &&
           work_count(&call->job, PHASE_DECODE, started, clock_ms(), 0, fault);
}

// A POST may do without a body if its query says what to compute.
static bool needs_body(const request *call) {
    size_t options = json_object_get(call->fields, "backend") != NULL;
    return call->is_post && (!(call->route->methods & METHOD_GET) || json_object_size(call->fields) == options);
}

bool intake_finish(request *call, bool has_body) {
    problem *fault = &call->fault;
    if (!loader_drain(&call->loading, fault))
        return blame(call);
    bool ok = call->is_npy ? npy_finish(&call->npy, fault)
                           : !(has_body || needs_body(call)) || read_envelope(call, fault);
    if (!call->loading.endings)
        return ok || blame(call);
    double cpu_us = (double)call->loading.ending_bytes * call->route->cpu_ns_per_byte / 1000;
    ok = ok && work_place(&call->job, call->is_npy ? cpu_us * NPY_COST : cpu_us, fault);
    // The arrays are read even after a fault, because bad syntax in one of them may be its cause.
    if (!work_backend(&call->job) && !store_move(&call->job.values, backends_cpu(), fault))
        return false;
    return (loader_finish(&call->loading, fault) && ok) || blame(call);
}
