#include "routes/decode.h"

#include "engine/launch.h"
#include "json/fields.h"
#include "json/place.h"

#include <inttypes.h>
#include <stdlib.h>
#include <strings.h>

static const struct {
    const char *name, *media_type, *content_type;
} formats[FORMAT_COUNT] = {
    [FORMAT_JSON] = {"json", MEDIA_JSON, MEDIA_JSON},
    [FORMAT_CSV] = {"csv", "text/csv", "text/csv; charset=utf-8"},
    [FORMAT_NPY] = {"npy", MEDIA_NPY, MEDIA_NPY},
    [FORMAT_DIAGRAM] = {"diagram", "text/plain", "text/plain; charset=utf-8"},
};

_Static_assert(FORMAT_JSON == (int)TEXT_JSON && FORMAT_CSV == (int)TEXT_CSV && FORMAT_NPY == (int)TEXT_BINARY,
               "a list's format is cast from the reply's");

bool decode_require(request *call, const char *name, const char *example) {
    if (json_object_get(call->fields, name))
        return true;
    problem_set(&call->fault, PROBLEM_INVALID_REQUEST, "\"%s\" is missing. Add it, as in \"%s\": %s.", name,
                name, example);
    place_add_key(call->fault.pointer, sizeof call->fault.pointer, name, strlen(name));
    return false;
}

const bulk_array *decode_bulk(request *call, const char *name, const char *example) {
    const bulk_array *array = body_array(&call->body, name);
    if (array || !decode_require(call, name, example))
        return array;
    problem_set(&call->fault, PROBLEM_INVALID_REQUEST, "\"%s\" takes an array in the body, as in %s.", name,
                example);
    if (json_is_object(json_object_get(call->fields, name)))
        problem_add(&call->fault, PLACE_PANDAS_ADVICE);
    place_add_key(call->fault.pointer, sizeof call->fault.pointer, name, strlen(name));
    return NULL;
}

bool decode_flat(request *call, unsigned number, const char *example, bulk_array *array) {
    const bulk_field *field = &call->route->form.bulk[number];
    if (!call->is_npy) {
        const bulk_array *lifted = decode_bulk(call, field->name, example);
        *array = lifted ? *lifted : (bulk_array){0};
        return lifted;
    }
    const bool is_last = number + 1 == call->route->npy_arrays, holds_integers = field->holds == BULK_INTEGERS;
    const matrix *values = is_last ? &call->npy.values : &call->npy.first;
    *array = (bulk_array){.start = is_last ? call->npy.start / sizeof(uint64_t) : 0,
                          .count = values->rows * values->columns};
    if (json_object_get(call->fields, field->name))
        problem_set(&call->fault, PROBLEM_INVALID_REQUEST,
                    "\"%s\" is in the .npy file. Leave it out of the query.", field->name);
    else if (values->type.kind != (holds_integers ? ELEMENT_SIGNED : ELEMENT_FLOAT) ||
             values->type.bytes != sizeof(uint64_t) || values->type.big_endian ||
             values->order != MATRIX_BY_ROWS)
        problem_set(&call->fault, PROBLEM_INVALID_REQUEST,
                    "In a .npy file, \"%s\" must be %s in C order. Save %s.astype(\"<%c8\").ravel().%s",
                    field->name, holds_integers ? "int64" : "float64", field->name, holds_integers ? 'i' : 'f',
                    is_last ? "" : " The indices come first.");
    else
        return true;
    place_add_key(call->fault.pointer, sizeof call->fault.pointer, field->name, strlen(field->name));
    return false;
}

const char *const decode_dtype_names[] = {"float64", "float32", NULL};

bool decode_dtype(request *call, bool *single) {
    int type = 0;
    bool ok = fields_choice(call->fields, "dtype", decode_dtype_names, &type, &call->fault);
    *single = type == 1;
    return ok;
}

bool decode_range(request *call, uint64_t total, uint64_t *offset, uint64_t *count) {
    uint64_t wanted = UINT64_MAX;
    *offset = 0;
    bool ok = fields_count(call->fields, "offset", offset, &call->fault) &&
              fields_count(call->fields, "limit", &wanted, &call->fault);
    *count = MIN(wanted, total - MIN(*offset, total));
    return ok;
}

const char *decode_text(request *call, arena *memory, const char *name) {
    const json_t *given = json_object_get(call->fields, name);
    if (!given || json_is_string(given))
        return json_string_value(given);
    if (json_is_integer(given))
        return arena_print(memory, "%lld", json_integer_value(given));
    size_t length = 0, lines = 0;
    for (; json_is_string(json_array_get(given, lines)); lines++)
        length += json_string_length(json_array_get(given, lines)) + 1;
    if (!json_is_array(given) || lines != json_array_size(given)) {
        problem_at(&call->fault, PROBLEM_INVALID_REQUEST, arena_print(memory, "/%s", name),
                   "\"%s\" takes text, in double quotes.", name);
        arena_refuse(memory);
    }
    char *text = ARENA_NEW(memory, char, length + 1), *end = text;
    for (size_t i = 0; i < lines; i++)
        end = stpcpy(stpcpy(end, i ? "\n" : ""), json_string_value(json_array_get(given, i)));
    return text;
}

bool decode_check_rows(request *call, const char *pointer, uint64_t rows) {
    if (rows <= limit_of(LIMIT_ROWS))
        return true;
    problem_at(&call->fault, PROBLEM_TOO_MUCH_WORK, pointer,
               "The reply would have %" PRIu64 " rows. Send the request in parts.", rows);
    return limit_explain(&call->fault, LIMIT_ROWS);
}

static bool decode_data(request *call, layout *launch) {
    bool has_extent = json_object_get(call->fields, "extent");
    if (!has_extent && !json_object_get(call->fields, "pitch"))
        return true;
    if (launch->scheme != SCHEME_GLOBAL)
        return problem_at(
            &call->fault, PROBLEM_INVALID_REQUEST, has_extent ? "/extent" : "/pitch",
            "Only the scheme global has an extent and a pitch. Remove them, or change the scheme.");
    if (has_extent)
        launch->extent = (axes){1, 1, 1};
    if (!fields_axes(call->fields, "extent", &launch->extent, &call->fault))
        return false;
    launch->pitch = launch->extent.x;
    return fields_count(call->fields, "pitch", &launch->pitch, &call->fault) &&
           launch_check_data(launch, &call->fault);
}

bool decode_launch(request *call, layout *launch) {
    *launch = (layout){.grid = {1, 1, 1}, .block = {1, 1, 1}};
    int chosen = SCHEME_GLOBAL;
    bool ok = decode_require(call, "grid", "[2, 2]") && decode_require(call, "block", "[16, 16]") &&
              fields_axes(call->fields, "grid", &launch->grid, &call->fault) &&
              fields_axes(call->fields, "block", &launch->block, &call->fault) &&
              fields_choice(call->fields, "scheme", launch_scheme_names, &chosen, &call->fault);
    launch->scheme = (scheme)chosen;
    return ok && launch_check(launch, &call->fault) && decode_data(call, launch);
}

// The first of the highest quality among the types that are named in full. A better wildcard means JSON.
static reply_format accepted_format(const char *accept, unsigned offered) {
    reply_format best = FORMAT_JSON;
    double best_quality = 0, wildcard_quality = 0;
    while (accept && *(accept += strspn(accept, ", \t"))) {
        size_t length = strcspn(accept, ","), type_length = strcspn(accept, ",; \t");
        const char *weight = memmem(accept, length, "q=", 2);
        double quality = weight ? strtod(weight + 2, NULL) : 1;
        if (strncmp(accept, "*/*", 3) == 0)
            wildcard_quality = quality;
        for (reply_format format = FORMAT_JSON; format < FORMAT_COUNT; format++) {
            const char *type = formats[format].media_type;
            if (offered >> format & 1 && quality > best_quality && strlen(type) == type_length &&
                strncasecmp(accept, type, type_length) == 0) {
                best = format;
                best_quality = quality;
            }
        }
        accept += length;
    }
    return wildcard_quality > best_quality ? FORMAT_JSON : best;
}

bool decode_format(request *call, unsigned offered, reply_format *format) {
    const char *names[FORMAT_COUNT + 1] = {0};
    reply_format named[FORMAT_COUNT] = {0};
    int count = 0, chosen = -1;
    for (reply_format each = FORMAT_JSON; each < FORMAT_COUNT; each++) {
        names[count] = offered >> each & 1 ? formats[each].name : NULL;
        if (names[count])
            named[count++] = each;
    }
    if (!fields_choice(call->fields, "format", names, &chosen, &call->fault))
        return false;
    *format = chosen < 0 ? accepted_format(call->accept, offered) : named[chosen];
    call->reply_type = formats[*format].content_type;
    return true;
}
