#include "http/admit.h"

#include "base/names.h"
#include "http/guard.h"
#include "http/intake.h"

#include <stdlib.h>
#include <strings.h>

enum { MOST_ROUTES = 31 };

static const char *header(struct MHD_Connection *connection, const char *name) {
    return MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
}

bool admit_length(uint64_t bytes, problem *fault) {
    if (bytes <= limit_of(LIMIT_BODY))
        return true;
    problem_set(fault, PROBLEM_TOO_LARGE, "The body is too large. Send it in parts.");
    return limit_explain(fault, LIMIT_BODY);
}

static bool find_route(const site *served, const char *path, request *call) {
    const char *paths[MOST_ROUTES + 1] = {0};
    for (size_t i = 0; i < MOST_ROUTES && served->routes[i]; i++)
        paths[i] = served->routes[i]->path;
    int found = names_find(paths, path);
    for (int i = 0; found < 0 && served->routes[i] && paths[i]; i++)
        if (served->routes[i]->is_folder && strncmp(path, paths[i], strlen(paths[i])) == 0)
            found = i;
    call->path = path;
    if (found >= 0) {
        call->route = served->routes[found];
        return true;
    }
    problem_set(&call->fault, PROBLEM_NOT_FOUND, "There is nothing at this path.");
    return names_suggest(&call->fault, paths, path, strlen(path));
}

static bool check_method(const char *method, const request_head *head, request *call) {
    bool gets = strcmp(method, "GET") == 0 || strcmp(method, "HEAD") == 0;
    if (!(call->route->methods & (gets ? METHOD_GET : strcmp(method, "POST") == 0 ? METHOD_POST : 0)))
        return problem_set(&call->fault, PROBLEM_METHOD_NOT_ALLOWED, "Call %s with %s.", call->route->path,
                           call->route->methods & METHOD_POST ? "POST" : "GET");
    if (gets && (head->expected_bytes || head->is_length_unknown))
        return problem_set(&call->fault, PROBLEM_MALFORMED_REQUEST,
                           "A GET request has no body. Put the fields in the query, or use POST.");
    return true;
}

static bool check_body_headers(struct MHD_Connection *connection, const request_head *head, problem *fault) {
    const char *coding = header(connection, "Content-Encoding"),
               *transfer = header(connection, "Transfer-Encoding");
    if ((coding && strcasecmp(coding, "identity") != 0) || (transfer && strcasecmp(transfer, "chunked") != 0))
        return problem_set(fault, PROBLEM_MALFORMED_REQUEST,
                           "The body has an encoding such as gzip, which is not read. Send it unpacked.");
    return admit_length(head->expected_bytes, fault);
}

static enum MHD_Result add_parameter(void *context, enum MHD_ValueKind kind, const char *name,
                                     size_t name_length, const char *value, size_t length) {
    (void)kind;
    return intake_add_parameter(context, name, name_length, value, length) ? MHD_YES : MHD_NO;
}

static enum MHD_Result count_framing(void *count, enum MHD_ValueKind kind, const char *name,
                                     const char *value) {
    (void)kind, (void)value;
    *(int *)count += strcasecmp(name, "Content-Length") == 0 || strcasecmp(name, "Transfer-Encoding") == 0;
    return MHD_YES;
}

bool admit_request(const site *served, struct MHD_Connection *connection, const char *path, const char *method,
                   request *call, request_head *head) {
    guard_request asked = {path, header(connection, "Host"), header(connection, "Origin"),
                           header(connection, "Sec-Fetch-Site")};
    const char *length = header(connection, "Content-Length");
    head->origin = guard_is_listed(served->allowed_origins, asked.origin) ? asked.origin : NULL;
    int framings = 0;
    MHD_get_connection_values(connection, MHD_HEADER_KIND, count_framing, &framings);
    head->is_length_unknown = framings > (length != NULL);
    head->expected_bytes = length && !head->is_length_unknown ? strtoull(length, NULL, 10) : 0;
    head->awaits_continue = header(connection, "Expect") != NULL;
    if (framings > 1)
        return problem_set(
            &call->fault, PROBLEM_MALFORMED_REQUEST,
            "The body's length is given twice. Send one Content-Length or one Transfer-Encoding.");
    if (!guard_admit(&asked, served->allowed_origins, &call->fault) || !find_route(served, path, call))
        return false;
    head->is_preflight = head->origin && strcmp(method, "OPTIONS") == 0;
    if (head->is_preflight)
        return true;
    if (!check_method(method, head, call) || !check_body_headers(connection, head, &call->fault))
        return false;
    call->is_post = strcmp(method, "POST") == 0;
    call->is_head = strcmp(method, "HEAD") == 0;
    call->accept = header(connection, "Accept");
    call->fields = json_object();
    if (!call->fields)
        return problem_no_memory(&call->fault);
    if (call->route->form.fields)
        MHD_get_connection_values_n(connection, MHD_GET_ARGUMENT_KIND, add_parameter, call);
    return !call->fault.code && intake_begin(call, header(connection, "Content-Type"), head->expected_bytes);
}
