#include "http/respond.h"

#include "base/clock.h"
#include "http/readiness.h"
#include "json/place.h"

#include <stdio.h>
#include <stdlib.h>

enum { PULLED_AT_ONCE = 256 << 10, MOST_HEADERS = 12 };

typedef struct {
    const char *names[MOST_HEADERS], *values[MOST_HEADERS];
    size_t count;
} header_list;

static void add_header(header_list *headers, const char *name, const char *value) {
    headers->names[headers->count] = name;
    headers->values[headers->count++] = value;
}

// Connections are not kept by a process that is about to end, or once they begin to crowd out new ones.
static bool is_closing_time(void) {
    return readiness_now() >= READINESS_FAULTED || callers_are_crowded();
}

static header_list common_headers(const char *type, const request_head *head, bool closes) {
    header_list headers = {0};
    if (type)
        add_header(&headers, "Content-Type", type);
    add_header(&headers, "X-Content-Type-Options", "nosniff");
    add_header(&headers, "X-Request-Id", head->id);
    if (closes || is_closing_time())
        add_header(&headers, "Connection", "close");
    if (head->origin) {
        add_header(&headers, "Access-Control-Allow-Origin", head->origin);
        add_header(&headers, "Access-Control-Expose-Headers", "Server-Timing, Retry-After, X-Request-Id");
        add_header(&headers, "Vary", "Origin");
    }
    return headers;
}

static enum MHD_Result queue(struct MHD_Connection *connection, unsigned status, struct MHD_Response *response,
                             const header_list *headers) {
    if (!response)
        return MHD_NO;
    enum MHD_Result ok = MHD_YES;
    for (size_t i = 0; ok && i < headers->count; i++)
        ok = MHD_add_response_header(response, headers->names[i], headers->values[i]);
    ok = ok ? MHD_queue_response(connection, status, response) : MHD_NO;
    MHD_destroy_response(response);
    return ok;
}

static void write_server_timing(buffer *text, const work *job) {
    const backend *runner = work_backend(job);
    buffer_print(text, "backend;desc=\"%s\", device;desc=\"%s\"", runner->run->name, runner->device_name);
    for (int phase = 0; phase < PHASE_COUNT; phase++)
        buffer_print(text, ", %s;dur=%.3f", work_phase_names[phase], job->phase_ms[phase]);
    if (job->compile_ms > 0)
        buffer_print(text, ", compile;dur=%.3f", job->compile_ms);
    buffer_print(text, ", total;dur=%.3f", clock_ms() - job->started_at);
}

static struct MHD_Response *make_response(const stream *reply, MHD_ContentReaderCallback pull, void *context) {
    if (!reply->whole)
        return MHD_create_response_from_callback(reply->length ? reply->length : MHD_SIZE_UNKNOWN,
                                                 PULLED_AT_ONCE, pull, context, NULL);
    const struct MHD_IoVec parts[] = {{reply->whole, reply->length},
                                      {reply->ready.iov_base, reply->ready.iov_len}};
    return MHD_create_response_from_iovec(parts, COUNT_OF(parts), NULL, NULL);
}

enum MHD_Result respond_reply(struct MHD_Connection *connection, const request *call, const request_head *head,
                              MHD_ContentReaderCallback pull, void *context) {
    // libmicrohttpd 0.9.75 ends a chunked reply to HEAD with a last chunk, which would corrupt the next reply.
    header_list headers = common_headers(call->reply_type, head, call->is_head && !call->reply.whole);
    if (call->route->policy)
        add_header(&headers, "Content-Security-Policy", call->route->policy);
    buffer timing = {0};
    if (work_backend(&call->job) && strcmp(call->reply_type, MEDIA_JSON) != 0)
        write_server_timing(&timing, &call->job);
    if (timing.data)
        add_header(&headers, "Server-Timing", timing.data);
    enum MHD_Result result =
        queue(connection, MHD_HTTP_OK, make_response(&call->reply, pull, context), &headers);
    buffer_free(&timing);
    return result;
}

static const char *allowed_methods(const route *found) {
    return found->methods == METHOD_GET    ? "GET, HEAD"
           : found->methods == METHOD_POST ? "POST"
                                           : "GET, HEAD, POST";
}

// Gives the caller the text, or NULL.
static char *write_document(problem fault) {
    unsigned status = problem_status(fault.code);
    json_t *document =
        json_pack("{ss,ss,si,ss,so}", "type", "about:blank", "title", MHD_get_reason_phrase_for(status),
                  "status", status, "code", problem_name(fault.code), "detail", place_quote(fault.detail));
    if (*fault.pointer)
        json_object_set_new(document, "pointer", place_quote(fault.pointer));
    if (fault.place.line) {
        json_object_set_new(document, "line", json_integer((json_int_t)fault.place.line));
        json_object_set_new(document, "column", json_integer((json_int_t)fault.place.column));
    }
    size_t length = json_dumpb(document, NULL, 0, JSON_COMPACT);
    char *line = length ? calloc(length + 2, 1) : NULL;
    if (line)
        line[json_dumpb(document, line, length, JSON_COMPACT)] = '\n';
    json_decref(document);
    return line;
}

static header_list problem_headers(const request *call, const request_head *head, bool closes) {
    header_list headers = common_headers("application/problem+json", head, closes);
    if (call->fault.code == PROBLEM_METHOD_NOT_ALLOWED)
        add_header(&headers, "Allow", allowed_methods(call->route));
    if (call->fault.code == PROBLEM_UNAUTHORIZED)
        add_header(&headers, "WWW-Authenticate", "Bearer realm=\"gridlens\"");
    if (call->fault.code == PROBLEM_UNAVAILABLE || call->fault.code == PROBLEM_OVER_SHARE)
        add_header(&headers, "Retry-After", "1");
    return headers;
}

enum MHD_Result respond_problem(struct MHD_Connection *connection, const request *call,
                                const request_head *head) {
    header_list headers = problem_headers(call, head, false);
    char *text = write_document(call->fault);
    struct MHD_Response *response =
        text ? MHD_create_response_from_buffer(strlen(text), text, MHD_RESPMEM_MUST_COPY) : NULL;
    free(text);
    return queue(connection, problem_status(call->fault.code), response, &headers);
}

void respond_problem_now(const caller *peer, const request *call, const request_head *head) {
    header_list headers = problem_headers(call, head, true);
    unsigned status = problem_status(call->fault.code);
    char *text = write_document(call->fault);
    if (!text)
        return;
    buffer message = {0};
    buffer_print(&message, "HTTP/1.1 %u %s\r\n", status, MHD_get_reason_phrase_for(status));
    for (size_t i = 0; i < headers.count; i++)
        buffer_print(&message, "%s: %s\r\n", headers.names[i], headers.values[i]);
    buffer_print(&message, "Content-Length: %zu\r\n\r\n%s", strlen(text), text);
    if (!message.failed)
        caller_send(peer, message.data, message.length);
    buffer_free(&message);
    free(text);
}

enum MHD_Result respond_preflight(struct MHD_Connection *connection, const request *call,
                                  const request_head *head) {
    header_list headers = common_headers(NULL, head, false);
    add_header(&headers, "Access-Control-Allow-Methods", allowed_methods(call->route));
    add_header(&headers, "Access-Control-Allow-Headers",
               "Authorization, Content-Type, Request-Timeout, X-Request-Id");
    add_header(&headers, "Access-Control-Max-Age", "600");
    return queue(connection, MHD_HTTP_NO_CONTENT,
                 MHD_create_response_from_buffer(0, NULL, MHD_RESPMEM_PERSISTENT), &headers);
}
