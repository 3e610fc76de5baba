#include "http/headers.h"

#include <ctype.h>
#include <stddef.h>
#include <string.h>
#include <strings.h>

#define HEADER(name, member, is_single)                                                                        \
    { name, sizeof(name) - 1, offsetof(request_headers, member), is_single }

static const struct {
    const char *name;
    size_t length, offset;
    bool is_single; // otherwise the first counts
} known[] = {
    HEADER("Host", host, true),
    HEADER("Content-Length", content_length, true),
    HEADER("Content-Type", content_type, false),
    HEADER("Accept", accept, false),
    HEADER("Authorization", authorization, true),
    HEADER("Transfer-Encoding", transfer_encoding, true),
    HEADER("Content-Encoding", content_encoding, false),
    HEADER("Origin", origin, true),
    HEADER("Sec-Fetch-Site", fetch_site, false),
    HEADER("Expect", expect, false),
    HEADER("X-Request-Id", request_id, false),
    HEADER("Request-Timeout", request_timeout, true),
};

typedef struct {
    request_headers *found;
    problem *fault;
} reading;

static bool is_token(const char *name, size_t length) {
    for (size_t i = 0; i < length; i++)
        if (!isalnum((unsigned char)name[i]) && name[i] != '-' &&
            !(name[i] && strchr("!#$%&'*+.^_`|~", name[i])))
            return false;
    return length > 0;
}

// libmicrohttpd 0.9.75 joins a folded line to the header's name, which it copies to a place after the value.
static bool is_folded(const char *name, const char *value) {
    return (uintptr_t)name > (uintptr_t)value;
}

static enum MHD_Result take_header(void *context, enum MHD_ValueKind kind, const char *name, size_t name_length,
                                   const char *value, size_t length) {
    (void)kind;
    const reading *head = context;
    if (!is_token(name, name_length) || (length > 0 && (is_folded(name, value) || memchr(value, '\r', length))))
        problem_set(head->fault, PROBLEM_MALFORMED_REQUEST,
                    "A header is malformed. Write each on one line, with no space before its colon.");
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        if (known[i].length != name_length || strcasecmp(known[i].name, name) != 0)
            continue;
        const char **slot = (const char **)(void *)((char *)head->found + known[i].offset);
        if (!*slot)
            *slot = value;
        else if (known[i].is_single)
            problem_set(head->fault, PROBLEM_MALFORMED_REQUEST, "%s is given twice. Send it once.",
                        known[i].name);
        break;
    }
    return MHD_YES;
}

bool headers_read(struct MHD_Connection *connection, bool is_http_1_0, request_headers *found, problem *fault) {
    MHD_get_connection_values_n(connection, MHD_HEADER_KIND, take_header, &(reading){found, fault});
    if (found->transfer_encoding && found->content_length)
        return problem_set(
            fault, PROBLEM_MALFORMED_REQUEST,
            "The body's length is given twice. Send one Content-Length or one Transfer-Encoding.");
    if (found->transfer_encoding && is_http_1_0)
        return problem_set(fault, PROBLEM_MALFORMED_REQUEST,
                           "HTTP/1.0 has no Transfer-Encoding. Send a Content-Length, or use HTTP/1.1.");
    return !fault->code;
}
