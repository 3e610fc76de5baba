#include "routes/encode.h"

#include "base/clock.h"

#include <math.h>

static int add_dumped(const char *text, size_t length, void *out) {
    buffer_add(out, text, length);
    return 0;
}

static void add_json(buffer *out, json_t *value) {
    out->failed |= json_dump_callback(value, add_dumped, out, JSON_COMPACT | JSON_ENCODE_ANY) != 0;
    json_decref(value);
}

// Four decimals make a time a tenth of a microsecond, and the smallest requests take less than one.
static void add_rounded(buffer *out, double value) {
    char digits[DECIMAL_LONGEST_DOUBLE + DECIMAL_WRITE_AHEAD];
    double rounded = value > 0 && isfinite(value) ? round(value * 1e4) / 1e4 : 0;
    buffer_add(out, digits, (size_t)(decimal_write_double(digits, rounded) - digits));
}

static void add_milliseconds(buffer *out, const char *name, double ms, const char *after) {
    buffer_add_string(out, name);
    buffer_add_string(out, "_ms\":");
    add_rounded(out, ms);
    buffer_add_string(out, after);
}

static void close_reply(buffer *out, const work *job) {
    buffer_add_string(out, ",\"timings\":{\"");
    for (int phase = 0; phase < PHASE_COUNT; phase++)
        add_milliseconds(out, work_phase_names[phase], job->phase_ms[phase], ",\"");
    if (job->compile_ms > 0)
        add_milliseconds(out, "compile", job->compile_ms, ",\"");
    add_milliseconds(out, "total", clock_ms() - job->started_at, "}}\n");
}

void encode_open(request *call) {
    const backend *runner = work_backend(&call->job);
    call->reply_type = MEDIA_JSON;
    call->reply.close_text = close_reply;
    buffer_add_string(&call->reply.text, "{");
    encode_string(call, "backend", runner->run->name);
    if (runner->device) // whose name is the driver's text
        encode_member(call, "device", json_string(runner->device_name));
    else
        encode_string(call, "device", runner->device_name);
}

void encode_name(request *call, const char *name, const char *opening) {
    buffer *out = &call->reply.text;
    buffer_add_string(out, out->length && out->data[out->length - 1] == '{' ? "\"" : ",\"");
    buffer_add_string(out, name);
    buffer_add_string(out, "\":");
    buffer_add_string(out, opening);
}

void encode_integer(request *call, const char *name, uint64_t value) {
    char digits[22 + DECIMAL_WRITE_AHEAD];
    *decimal_write_json_integer(digits, (int64_t)value) = '\0';
    encode_name(call, name, digits);
}

void encode_real(request *call, const char *name, double value) {
    encode_name(call, name, "");
    add_rounded(&call->reply.text, value);
}

void encode_stored(request *call, const char *name, stored_job array, uint64_t first, uint64_t count) {
    encode_name(call, name, "[");
    stream_add_list(&call->reply, &(text_job){JOB_STORED, TEXT_JSON, .stored = array}, first, count);
    buffer_add_string(&call->reply.text, "]");
}

void encode_member(request *call, const char *name, json_t *value) {
    encode_name(call, name, "");
    add_json(&call->reply.text, value);
}

// Through Jansson a few lines take microseconds, which is much of a small request.
void encode_string(request *call, const char *name, const char *value) {
    buffer *out = &call->reply.text;
    out->failed |= !value;
    encode_name(call, name, "\"");
    for (const char *end; value; value = *end ? end + 1 : NULL) {
        end = strchrnul(value, '\n');
        buffer_add(out, value, (size_t)(end - value));
        buffer_add_string(out, *end ? "\\n" : "\"");
    }
}

json_t *encode_number(int64_t value) {
    bool is_safe = value >= -(int64_t)DECIMAL_SAFE_IN_JSON && value <= (int64_t)DECIMAL_SAFE_IN_JSON;
    return is_safe ? json_integer(value) : json_sprintf("%lld", (long long)value);
}

json_t *encode_axes(axes three) {
    return json_pack("[III]", (json_int_t)three.x, (json_int_t)three.y, (json_int_t)three.z);
}

bool encode_document(request *call, json_t *document) {
    call->reply_type = MEDIA_JSON;
    add_json(&call->reply.text, document);
    buffer_add_string(&call->reply.text, "\n");
    return true;
}
