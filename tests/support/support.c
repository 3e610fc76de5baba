#include "support.h"

#include "http/intake.h"

#include <sched.h>
#include <stdlib.h>

static uint64_t random_state;

int support_start(void **state) {
    (void)state;
    random_state = support_setting("GRIDLENS_TEST_SEED", 1) * 0xD1342543DE82EF95ULL;
    return workers_start(2) && backends_open(&(device_list){.all = true}, 2) ? 0 : -1;
}

// Whatever the tests did, every request has given back all its memory.
int support_stop(void **state) {
    (void)state;
    uint64_t held = host_budget.used;
    for (size_t i = 0; i < backends_gpu_count(); i++)
        held += backends_gpu(i)->memory->used;
    workers_stop();
    backends_close();
    if (held > 0)
        abort(); // cmocka would report a failed tear-down but still exit with 0
    return 0;
}

backend *support_backend(const char *name) {
    if (strcmp(name, "cpu") == 0)
        return backends_cpu();
    if (backends_gpu_count() == 0)
        skip();
    return backends_gpu(0);
}

uint64_t support_setting(const char *name, uint64_t otherwise) {
    const char *text = getenv(name);
    return text ? strtoull(text, NULL, 10) : otherwise;
}

// SplitMix64
uint64_t random_bits(void) {
    uint64_t bits = random_state += 0x9E3779B97F4A7C15ULL;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9ULL;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBULL;
    return bits ^ bits >> 31;
}

uint64_t random_below(uint64_t bound) {
    return random_bits() % bound;
}

static void read_reply(request *call, buffer *out) {
    if (call->reply.whole) {
        buffer_add(out, call->reply.whole, call->reply.length);
        buffer_add(out, call->reply.ready.iov_base, call->reply.ready.iov_len);
        return;
    }
    for (stream_state state = STREAM_MORE; state == STREAM_MORE || state == STREAM_WAIT;) {
        char part[5000];
        size_t length = 0;
        state = stream_read(&call->reply, part, 1 + random_below(sizeof part), &length, &call->fault);
        buffer_add(out, part, length);
        if (state == STREAM_WAIT)
            sched_yield();
    }
}

// Leaves out what differs from run to run, once it has shown that the right backend answered.
static void trim_json(buffer *reply, const char *backend_name) {
    assert_memory_equal(reply->data + strlen("{\"backend\":\""), backend_name, 3);
    char *start = strchr(strstr(reply->data, "\"device\":"), ',') + 1;
    reply->length = (size_t)(strstr(start, ",\"timings\":") - start);
    memmove(reply->data, start, reply->length);
    reply->data[reply->length] = '\0';
}

outcome support_call(trial asked) {
    const char *name = asked.backend ? asked.backend : "cpu";
    backend *runner = support_backend(name);
    size_t usual_bytes = runner->piece_bytes,
           length = asked.length || !asked.body ? asked.length : strlen(asked.body);
    runner->piece_bytes = asked.piece_bytes ? asked.piece_bytes : usual_bytes;
    request call = {.route = asked.route, .fields = json_object()};
    request_init(&call);
    outcome result = {0};
    for (size_t i = 0; i < COUNT_OF(asked.query) && asked.query[i]; i += 2)
        json_object_set_new(call.fields, asked.query[i], json_string(asked.query[i + 1]));
    if (intake_add_parameter(&call, "backend", 7, name, 3) && intake_begin(&call, asked.content_type, length) &&
        intake_feed(&call, asked.body, asked.split) &&
        intake_feed(&call, asked.body + asked.split, length - asked.split) &&
        intake_finish(&call, length > 0) && request_answer(&call))
        read_reply(&call, &result.reply);
    result.fault = call.fault;
    if (result.reply.data && !call.fault.code && strcmp(call.reply_type, MEDIA_JSON) == 0)
        trim_json(&result.reply, name);
    request_free(&call);
    runner->piece_bytes = usual_bytes;
    return result;
}

void support_assert_same(const outcome *wanted, const outcome *got, const char *body) {
    const problem *a = &wanted->fault, *b = &got->fault;
    if (a->code != b->code || a->place.line != b->place.line || a->place.column != b->place.column ||
        strcmp(a->pointer, b->pointer) != 0)
        fail_msg("%.300s\nwanted: %s (%s, column %lu)\ngot: %s (%s, column %lu)", body, a->detail, a->pointer,
                 a->place.column, b->detail, b->pointer, b->place.column);
    if (wanted->reply.length != got->reply.length ||
        (got->reply.length && memcmp(wanted->reply.data, got->reply.data, got->reply.length) != 0))
        fail_msg("%.300s\nwanted: %.300s\ngot: %.300s", body, wanted->reply.data, got->reply.data);
}
