// Reads a JSON body as it arrives. Bulk arrays are lifted out and sent on in segments. What remains, the
// envelope, is small, and Jansson parses it.
#ifndef GRIDLENS_JSON_BODY_H
#define GRIDLENS_JSON_BODY_H

#include "base/buffer.h"
#include "json/bulk.h"
#include "json/outline.h"

#include <jansson.h>

enum { BODY_MOST_ARRAYS = 4 };

// What an endpoint's body may hold.
typedef struct {
    const char *const *fields;
    bulk_field bulk[BODY_MOST_ARRAYS]; // if the first holds vectors, the body may be that array alone
} body_form;

typedef struct {
    bulk_array array;
    size_t resumes_at;  // in the envelope, which has [] in the array's stead
    text_place resumes; // the same place in the body
} body_lift;

typedef struct {
    const body_form *form;
    const segment_sink *sink;
    uint64_t expected_bytes; // 0 if unknown
    buffer envelope;
    size_t checked_length; // of the envelope
    uint64_t reserved;     // of the host's budget
    json_outline outline;
    bulk_reader bulk;
    bool in_bulk, is_bare;
    body_lift lifts[BODY_MOST_ARRAYS];
    size_t lift_count;
    char opening[8];
    size_t opening_length;
} json_body;

// `body` is zeroed. The form and the sink must outlive it.
void body_begin(json_body *body, const body_form *form, uint64_t expected_bytes, const segment_sink *sink);
bool body_feed(json_body *body, const char *data, size_t length, problem *fault);

// Gives the caller an object, with an empty array for each one that was lifted, or NULL. The body is valid only
// if its segments convert too.
json_t *body_finish(json_body *body, problem *fault);

// Gives the caller the fields that have arrived so far, or NULL. Call it only while an array is being lifted.
json_t *body_peek(json_body *body);

// Replaces a problem with the body by its root cause, if that lies earlier: another encoding, or bad syntax
// that threw the reader off.
void body_blame(json_body *body, problem *fault);

// The lifted array of this field, or NULL.
const bulk_array *body_array(const json_body *body, const char *name);

// Free what body_finish gave first.
void body_free(json_body *body);

#endif
