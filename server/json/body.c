#include "json/body.h"

#include "base/budget.h"
#include "json/explain.h"
#include "json/fields.h"
#include "json/place.h"

#include <malloc.h>

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

enum {
    LONGEST_BULK_KEY = 64,      // with every letter escaped
    FREE_ENVELOPE = 64 << 10,   // bytes that are not counted against the memory budget
    JANSSON_BYTES_PER_BYTE = 96 // at worst
};

static size_t mark_length(const json_body *body) {
    return body->opening_length >= 3 && memcmp(body->opening, BYTE_ORDER_MARK, 3) == 0 ? 3 : 0;
}

// Where a byte of the envelope was in the body.
static text_place place_in_body(const json_body *body, size_t at) {
    size_t from = MIN(mark_length(body), at);
    text_place place = {from, 1, 1};
    for (size_t i = 0; i < body->lift_count && body->lifts[i].resumes_at <= at; i++) {
        from = body->lifts[i].resumes_at;
        place = body->lifts[i].resumes;
    }
    return place_after(place, body->envelope.data + from, at - from);
}

void body_begin(json_body *body, const body_form *form, uint64_t expected_bytes, const segment_sink *sink) {
    body->form = form;
    body->expected_bytes = expected_bytes;
    body->sink = sink;
}

const bulk_array *body_array(const json_body *body, const char *name) {
    for (size_t i = 0; i < body->lift_count; i++)
        if (strcmp(body->lifts[i].array.field->name, name) == 0)
            return &body->lifts[i].array;
    return NULL;
}

// Starts to lift the array that has just opened, if it is a bulk field's.
static void try_lifting(json_body *body) {
    const bulk_field *fields = body->form->bulk, *field = NULL;
    if (body->outline.depth == 1) {
        field = fields->name && fields->holds == BULK_VECTORS && body->outline.key_end == 0 && !body->is_bare
                    ? fields
                    : NULL;
        body->is_bare |= field != NULL;
    } else if (fields->name && !body->is_bare &&
               body->outline.key_end - body->outline.key_start <= LONGEST_BULK_KEY) {
        json_t *key = outline_key(&body->outline, body->envelope.data);
        for (size_t i = 0; key && i < BODY_MOST_ARRAYS && fields[i].name; i++)
            field = strcmp(fields[i].name, json_string_value(key)) == 0 ? &fields[i] : field;
        json_decref(key);
    }
    if (!field || body_array(body, field->name)) // Jansson refuses a repeated field
        return;
    text_place place = place_in_body(body, body->envelope.length);
    const bulk_array *last = body->lift_count ? &body->lifts[body->lift_count - 1].array : NULL;
    bulk_begin(&body->bulk, field, body->is_bare, last ? last->start + last->count : 0, place,
               body->expected_bytes, body->sink);
    body->in_bulk = true;
}

static void end_lifting(json_body *body) {
    outline_step(&body->outline, ']', body->envelope.length);
    buffer_add(&body->envelope, "]", 1);
    body->lifts[body->lift_count++] =
        (body_lift){body->bulk.array, body->envelope.length, bulk_place(&body->bulk)};
    body->in_bulk = false;
}

// Python writes ord=inf as a bare word. A string of the same length keeps every place as it was.
static void quote_infinity(json_body *body) {
    buffer *text = &body->envelope;
    if (body->outline.depth == 1 && text->length > 8 &&
        memcmp(text->data + text->length - 8, "Infinity", 8) == 0 && text->data[text->length - 9] != '-')
        memcpy(text->data + text->length - 8, "   \"inf\"", 8);
}

// Runs each time that a large envelope has doubled, and at its limit. A misspelt bulk field is the usual
// reason.
static bool check_large_envelope(json_body *body, problem *fault) {
    size_t length = body->envelope.length;
    json_t *key = outline_key(&body->outline, body->envelope.data);
    bool ok = !key || fields_check_name(body->form->fields, json_string_value(key), fault);
    json_decref(key);
    if (ok && length > limit_of(LIMIT_ENVELOPE)) {
        problem_set(fault, PROBLEM_TOO_LARGE,
                    "The body has too much text outside its arrays of vectors or indices.");
        ok = limit_explain(fault, LIMIT_ENVELOPE);
    }
    body->checked_length = length;
    if (!ok)
        fault->place = place_in_body(body, length);
    return ok;
}

// Sets aside the memory that Jansson may need for the envelope.
static bool reserve_for_parsing(json_body *body, problem *fault) {
    uint64_t bytes = body->envelope.length > FREE_ENVELOPE ? JANSSON_BYTES_PER_BYTE * body->envelope.length : 0;
    if (bytes <= body->reserved)
        return true;
    if (!budget_grow(&host_budget, body->reserved, bytes, fault))
        return false;
    body->reserved = bytes;
    return true;
}

// Takes text up to the next character that needs a look, and with it.
static bool feed_envelope(json_body *body, const char **data, const char *end, problem *fault) {
    json_outline *outline = &body->outline;
    const char *start = *data, *at = start;
    bool opens_array = false, ends_word = false;
    while (at < end && !opens_array && !ends_word && outline->depth <= limit_of(LIMIT_DEPTH)) {
        bool outside = !outline->in_string;
        opens_array =
            outside && *at == '[' && (outline->depth == 0 || (outline->depth == 1 && outline->previous == ':'));
        ends_word = outside && *at == 'y';
        outline_step(outline, *at, body->envelope.length + (size_t)(at - start));
        at++;
    }
    buffer_add(&body->envelope, start, (size_t)(at - start));
    *data = at;
    if (body->envelope.failed)
        return problem_no_memory(fault);
    if (outline->depth > limit_of(LIMIT_DEPTH))
        return place_refuse_depth(fault, place_in_body(body, body->envelope.length - 1));
    size_t unchecked = MAX(FREE_ENVELOPE, 2 * body->checked_length);
    if (body->envelope.length > MIN(unchecked, limit_of(LIMIT_ENVELOPE)) && !check_large_envelope(body, fault))
        return false;
    if (ends_word)
        quote_infinity(body);
    if (opens_array)
        try_lifting(body);
    return true;
}

bool body_feed(json_body *body, const char *data, size_t length, problem *fault) {
    size_t kept = MIN(length, sizeof body->opening - body->opening_length);
    memcpy(body->opening + body->opening_length, data, kept);
    body->opening_length += kept;
    for (const char *end = data + length; data < end;) {
        if (!(body->in_bulk ? bulk_feed(&body->bulk, &data, end, fault)
                            : feed_envelope(body, &data, end, fault)))
            return false;
        if (body->in_bulk && body->bulk.is_closed)
            end_lifting(body);
    }
    return true;
}

static json_t *parse_envelope(const json_body *body, json_error_t *error) {
    const char *text = body->envelope.data + mark_length(body);
    size_t length = body->envelope.length - mark_length(body);
    json_t *root = json_loadb(text, length, JSON_REJECT_DUPLICATES | JSON_DECODE_ANY, error);
    // Jansson stops at an integer of 2^63 or more. As a real it reaches the field that can say what is allowed.
    if (!root && json_error_code(error) == json_error_numeric_overflow)
        root =
            json_loadb(text, length, JSON_REJECT_DUPLICATES | JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL, error);
    return root;
}

static void explain(const json_body *body, const json_error_t *error, problem *fault) {
    size_t start =
        explain_error(&(explained){&body->envelope, mark_length(body), body->form->fields}, error, fault);
    fault->place = place_in_body(body, start);
}

json_t *body_finish(json_body *body, problem *fault) {
    if (body->in_bulk) {
        if (!bulk_cut_short(&body->bulk, fault))
            return NULL;
        end_lifting(body);
    }
    if (body->envelope.failed) {
        problem_no_memory(fault);
        return NULL;
    }
    if (!body->envelope.data || !*array_skip_space(body->envelope.data + mark_length(body))) {
        problem_set(fault, PROBLEM_MALFORMED_JSON,
                    "The body is empty. Send JSON; with curl, check the file's name.");
        fault->place = (text_place){0, 1, 1};
        return NULL;
    }
    if (!reserve_for_parsing(body, fault))
        return NULL;
    json_error_t error;
    json_t *root = parse_envelope(body, &error);
    if (!root)
        explain(body, &error, fault);
    if (!root || json_is_object(root))
        return root;
    if (body->is_bare) {
        json_t *wrapped = json_pack("{so}", body->form->bulk->name, root);
        if (!wrapped)
            problem_no_memory(fault);
        return wrapped;
    }
    problem_set(fault, PROBLEM_INVALID_REQUEST, "The body must be a JSON object in braces.%s",
                json_is_string(root) ? " It is a string: was it encoded twice?" : "");
    json_decref(root);
    return NULL;
}

json_t *body_peek(json_body *body) {
    problem refusal;
    if (!reserve_for_parsing(body, &refusal))
        return NULL;
    size_t length = body->envelope.length, skipped = mark_length(body);
    buffer_add_string(&body->envelope, "]}");
    if (body->envelope.failed)
        return NULL;
    json_t *root = json_loadb(body->envelope.data + skipped, body->envelope.length - skipped, 0, NULL);
    body->envelope.length = length;
    return root;
}

void body_blame(json_body *body, problem *fault) {
    const char *format = explain_other_format(body->opening, body->opening_length);
    if (format) {
        problem_set(fault, PROBLEM_MALFORMED_JSON, "%s", format);
        fault->place = (text_place){0, 1, 1};
        return;
    }
    problem refusal;
    if (!fault->place.line || !body->envelope.data || body->envelope.failed ||
        !reserve_for_parsing(body, &refusal))
        return;
    json_error_t error;
    json_t *root = parse_envelope(body, &error);
    // The envelope may stop in the middle of a token, so only an error before its end counts.
    if (!root && mark_length(body) + (size_t)error.position + 4 < body->envelope.length) {
        problem earlier;
        explain(body, &error, &earlier);
        problem_prefer(fault, &earlier);
    }
    json_decref(root);
}

void body_free(json_body *body) {
    bulk_free(&body->bulk);
    buffer_free(&body->envelope);
    if (body->reserved > 0) {
        malloc_trim(0); // glibc would keep Jansson's many small blocks for good
        budget_return(&host_budget, body->reserved);
    }
}
