#include "http/admit.h"

#include "base/names.h"
#include "http/guard.h"
#include "http/headers.h"
#include "http/intake.h"
#include "http/record.h"
#include "http/tokens.h"

#include <math.h>
#include <stdlib.h>
#include <strings.h>

bool admit_is_private(const char *path) {
    return strncmp(path, "/v1/", 4) == 0 || strcmp(path, "/metrics") == 0;
}

bool admit_length(uint64_t bytes, problem *fault) {
    if (bytes <= limit_of(LIMIT_BODY))
        return true;
    problem_set(fault, PROBLEM_TOO_LARGE, "The body is too large. Send it in parts.");
    return limit_explain(fault, LIMIT_BODY);
}

static bool find_route(const site *served, const char *path, request *call, request_head *head) {
    const char *paths[SITE_MOST_ROUTES + 1] = {0};
    for (size_t i = 0; i < SITE_MOST_ROUTES && served->routes[i]; i++)
        paths[i] = served->routes[i]->path;
    int found = names_find(paths, path);
    for (int i = 0; found < 0 && served->routes[i] && paths[i]; i++)
        if (served->routes[i]->is_folder && strncmp(path, paths[i], strlen(paths[i])) == 0)
            found = i;
    call->path = path;
    if (found >= 0) {
        call->route = served->routes[found];
        head->route_number = (size_t)found;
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

static bool check_body_headers(const request_headers *headers, const request_head *head, problem *fault) {
    const char *coding = headers->content_encoding, *transfer = headers->transfer_encoding;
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

static bool identify(const site *served, const char *authorization, const char *path, request_head *head,
                     problem *fault) {
    if (!served->has_tokens || !admit_is_private(path))
        return true;
    share *user = authorization ? tokens_find_user(authorization) : NULL;
    if (user)
        head->user = user;
    else if (!tokens_exist())
        problem_set(
            fault, PROBLEM_UNAUTHORIZED,
            "This server's token file is empty, so it lets nobody in. Whoever runs it can add a user with "
            "\"gridlensd --tokens FILE --new-token NAME\", and then reload it.");
    else
        problem_set(fault, PROBLEM_UNAUTHORIZED,
                    "%s Send \"Authorization: Bearer TOKEN\", with a token from whoever runs the server.",
                    authorization ? "The token is not one of this server's." : "This server needs a token.");
    return user != NULL;
}

// Probes and metrics are answered however full the server is.
static bool make_room(const char *path, request_head *head, problem *fault) {
    if (strncmp(path, "/v1/", 4) != 0)
        return true;
    if (callers_count() <= limit_of(LIMIT_CONNECTIONS))
        return head->is_counted = share_enter(head->user, fault);
    problem_set(fault, PROBLEM_UNAVAILABLE, "The server has too many connections. Try again shortly.");
    return limit_explain(fault, LIMIT_CONNECTIONS);
}

static bool set_deadline(const char *timeout, request *call) {
    if (!timeout)
        return true;
    char *end = NULL;
    double seconds = strtod(timeout, &end);
    if (end[strspn(end, " \t")] || !isfinite(seconds) || seconds <= 0)
        return problem_set(&call->fault, PROBLEM_MALFORMED_REQUEST,
                           "Request-Timeout takes a number of seconds above 0, such as 2.5.");
    call->job.deadline = call->job.started_at + 1000 * seconds;
    return true;
}

static void describe_head(const site *served, const request_headers *headers, const char *method,
                          request_head *head) {
    static const char *const methods[] = {"POST", "GET", "HEAD", "OPTIONS", "PUT", "DELETE", "PATCH", NULL};
    int known = names_find(methods, method);
    head->method = known >= 0 ? methods[known] : "-";
    record_choose_id(head->id, headers->request_id);
    head->origin = guard_is_listed(served->allowed_origins, headers->origin) ? headers->origin : NULL;
    head->is_length_unknown |= headers->transfer_encoding != NULL;
    head->expected_bytes =
        headers->content_length && !head->is_length_unknown ? strtoull(headers->content_length, NULL, 10) : 0;
    head->awaits_continue = headers->expect != NULL;
    head->is_preflight = head->origin && strcmp(method, "OPTIONS") == 0;
}

static bool begin_intake(struct MHD_Connection *connection, const request_headers *headers,
                         const request_head *head, request *call) {
    call->is_post = strcmp(head->method, "POST") == 0;
    call->accept = headers->accept;
    call->fields = json_object();
    if (!call->fields)
        return problem_no_memory(&call->fault);
    if (!call->route->form.fields)
        return true;
    MHD_get_connection_values_n(connection, MHD_GET_ARGUMENT_KIND, add_parameter, call);
    return !call->fault.code && intake_begin(call, headers->content_type, head->expected_bytes);
}

bool admit_request(const site *served, struct MHD_Connection *connection, const caller *peer, request_line line,
                   request *call, request_head *head) {
    problem *fault = &call->fault;
    request_headers headers = {0};
    head->is_length_unknown = !headers_read(connection, peer->is_http_1_0, &headers, fault);
    head->user = peer->account ? peer->account : &share_of_unnamed;
    describe_head(served, &headers, line.method, head);
    call->is_head = strcmp(line.method, "HEAD") == 0;
    guard_request asked = {line.path, headers.host, headers.origin, headers.fetch_site,
                           served->has_tokens || peer->account};
    bool ok = !fault->code && guard_admit(&asked, served->allowed_origins, fault);
    bool is_found = ok && find_route(served, line.path, call, head);
    if (!ok || head->is_preflight)
        return is_found && check_body_headers(&headers, head, fault);
    if (!identify(served, headers.authorization, line.path, head, fault) || !is_found)
        return false;
    share_current = head->user;
    return check_method(line.method, head, call) && check_body_headers(&headers, head, fault) &&
           set_deadline(headers.request_timeout, call) && make_room(line.path, head, fault) &&
           begin_intake(connection, &headers, head, call);
}
