// Feeds the query, array and .npy readers. An input is a letter for the kind of request, a byte for how its
// body is cut up, a line with the query, and the body. However it is cut, a body is refused or gets the same
// results.
#include "http/intake.h"
#include "routes/routes.h"

#include <assert.h>
#include <stdlib.h>

int LLVMFuzzerInitialize(int *count, char ***arguments);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

// With no workers, tasks run when they are waited for, so each input does the same every time.
int LLVMFuzzerInitialize(int *count, char ***arguments) {
    (void)count, (void)arguments;
    host_budget.capacity = 256 << 20;
    limits[LIMIT_ROWS].value = 1 << 14;
    return !backends_open(&(device_list){0}, 1);
}

static bool add_query(request *call, const char *query, size_t length) {
    char *copy = strndup(query, length), *rest = copy;
    bool ok = true;
    while (ok && rest) {
        char *value = strsep(&rest, "&"), *name = strsep(&value, "=");
        ok = intake_add_parameter(call, name, strlen(name), value, value ? strlen(value) : 0);
    }
    free(copy);
    return ok;
}

// Each part is a copy, so that a read past it is seen.
static bool feed(request *call, const char *body, size_t length, size_t step) {
    bool ok = true;
    for (size_t at = 0; ok && at < length; at += step) {
        size_t bytes = MIN(step, length - at);
        char *part = memcpy(malloc(bytes), body + at, bytes);
        ok = intake_feed(call, part, bytes) && loader_drain(&call->loading, &call->fault);
        free(part);
    }
    return ok;
}

// Leaves `results` empty after a refusal.
static void call_with(const char *input, size_t size, const char *body, size_t step, buffer *results) {
    size_t length = size - (size_t)(body - input);
    request call = {.route = *input == 'g' || *input == 'h' ? &gather_route : &norm_route,
                    .fields = json_object(),
                    .is_post = true};
    request_init(&call);
    backends_cpu()->piece_bytes = MIN(16 * step, SLAB_BYTES / 2);
    backends_cpu()->window = 2;
    bool ok = add_query(&call, input + 2, (size_t)(body - input) - 3) &&
              intake_begin(&call, *input == 'f' || *input == 'h' ? MEDIA_NPY : NULL, step % 2 ? length : 0) &&
              feed(&call, body, length, step) && intake_finish(&call, length > 0) && request_answer(&call);
    assert(ok == !call.fault.code);
    if (ok && call.reply.whole) {
        const char *timings = memmem(call.reply.whole, call.reply.length, "\"timings\"", 9);
        buffer_add(results, call.reply.whole,
                   timings ? (size_t)(timings - call.reply.whole) : call.reply.length);
        buffer_add(results, call.reply.ready.iov_base, call.reply.ready.iov_len);
    }
    request_free(&call);
    assert(!host_budget.used);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const char *input = (const char *)data, *line_end = size > 2 ? memchr(input + 2, '\n', size - 2) : NULL;
    if (!line_end)
        return 0;
    buffer whole = {0}, cut = {0};
    call_with(input, size, line_end + 1, SLAB_BYTES, &whole);
    call_with(input, size, line_end + 1, 1 + (size_t)data[1], &cut);
    assert(whole.length == cut.length && (!whole.length || memcmp(whole.data, cut.data, cut.length) == 0));
    buffer_free(&whole);
    buffer_free(&cut);
    return 0;
}
