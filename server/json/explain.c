#include "json/explain.h"

#include "json/fields.h"
#include "json/outline.h"
#include "json/place.h"

#include <ctype.h>

// Jansson quotes the token that it stopped at, and gives the place just after it.
static size_t token_start(const explained *body, const json_error_t *error, size_t end) {
    const char *near = strstr(error->text, " near '");
    size_t length = near ? strlen(near) - strlen(" near ''") : 0;
    return length <= end && (!near || memcmp(body->text->data + end - length, near + 7, length) == 0)
               ? end - length
               : end;
}

// Bad values are pointed at by the outermost field that holds them.
static void refuse_value(const explained *body, const json_outline *outline, const json_error_t *error,
                         problem *fault) {
    json_t *key = outline_key(outline, body->text->data);
    const char *name = key ? json_string_value(key) : "";
    if (json_error_code(error) == json_error_duplicate_key && outline->depth == 1) {
        fields_refuse_repeated(name, fault);
    } else if (fields_check_name(body->fields, name, fault)) {
        problem_set(fault, PROBLEM_INVALID_REQUEST, "\"%s\" holds a %s.", name,
                    json_error_code(error) == json_error_duplicate_key
                        ? "field twice. Remove one"
                        : "number that it cannot take, being far too large or not finite");
        place_add_key(fault->pointer, sizeof fault->pointer, name, strlen(name));
    }
    json_decref(key);
}

static void refuse_syntax(const explained *body, const json_error_t *error, size_t start, problem *fault) {
    const char *text = body->text->data;
    size_t before = start;
    while (before > 0 && array_is_space(text[before - 1]))
        before--;
    char previous = (char)(before > 0 ? text[before - 1] : ' ');
    problem_set(fault, PROBLEM_MALFORMED_JSON, "The body is not JSON: %s.", error->text);
    size_t plain_length = strlen(fault->detail);
    place_advise(fault, previous, text + start, body->text->length - start);
    if (strlen(fault->detail) > plain_length)
        return;
    if (json_error_code(error) == json_error_invalid_utf8)
        problem_add(fault, " Save it in the UTF-8 encoding.");
    else if (json_error_code(error) == json_error_premature_end_of_input)
        problem_add(fault, " Is the file cut short, or a bracket missing?");
    else if (json_error_code(error) == json_error_end_of_input_expected)
        problem_add(fault, " Send one JSON value, with all rows in one array.");
    else if (before <= body->skipped && text[start] == '@')
        problem_add(fault, " To send a file, use curl --data-binary @file.");
    else if (before <= body->skipped)
        problem_add(fault, " Send an object in braces. CSV and form fields are not read.");
    else if (isalpha((unsigned char)text[start]))
        problem_add(fault, " Names and text need double quotes, which a shell may have removed.");
}

// Bare NaN and Infinity are well formed in a body, although only vectors may hold them.
static bool is_not_finite(const char *word) {
    return strncmp(word, "NaN", 3) == 0 || strncmp(word + (*word == '-'), "Infinity", 8) == 0;
}

size_t explain_error(const explained *body, const json_error_t *error, problem *fault) {
    size_t end = MIN(body->skipped + (size_t)error->position, body->text->length);
    size_t start = token_start(body, error, end);
    json_outline outline = {0};
    for (size_t i = 0; i < end; i++)
        outline_step(&outline, body->text->data[i], i);
    enum json_error_code code = json_error_code(error);
    if (code == json_error_out_of_memory)
        problem_no_memory(fault);
    else if (code == json_error_duplicate_key || code == json_error_numeric_overflow ||
             (outline.key_end > 0 && is_not_finite(body->text->data + start)))
        refuse_value(body, &outline, error, fault);
    else
        refuse_syntax(body, error, start, fault);
    return start;
}

const char *explain_other_format(const char *opening, size_t length) {
    static const struct {
        const char *magic, *detail;
    } formats[] = {
        {"\x93NUMPY", "The body is a .npy file. Send it to /v1/norm with --data-binary and the header "
                      "Content-Type: application/x-npy."},
        {"\x1F\x8B", "The body is compressed with gzip. Send it unpacked."},
        {"PK\x03\x04", "The body is a zip archive, such as .npz or .xlsx. Send JSON or one .npy file."},
    };
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (strncmp(opening, formats[i].magic, strlen(formats[i].magic)) == 0)
            return formats[i].detail;
    bool is_wide = strncmp(opening, "\xFF\xFE", 2) == 0 || strncmp(opening, "\xFE\xFF", 2) == 0 ||
                   memchr(opening, 0, MIN(length, 2));
    return is_wide ? "The body's encoding is UTF-16 or UTF-32. Save it as UTF-8." : NULL;
}
