#include "routes/arguments.h"

#include "routes/literal.h"
#include "json/fields.h"
#include "json/place.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#define LARGEST_BUFFER (1ULL << 42)

static const char *const dtype_names[] = {"int8",    "int16",    "int32",  "int64",   "uint8",
                                          "uint16",  "uint32",   "uint64", "float32", "float64",
                                          "float16", "bfloat16", "bool",   NULL};
static const ptx_type dtypes[] = {
    {TYPE_SIGNED, "int8", .bytes = 1},     {TYPE_SIGNED, "int16", .bytes = 2},
    {TYPE_SIGNED, "int32", .bytes = 4},    {TYPE_SIGNED, "int64", .bytes = 8},
    {TYPE_UNSIGNED, "uint8", .bytes = 1},  {TYPE_UNSIGNED, "uint16", .bytes = 2},
    {TYPE_UNSIGNED, "uint32", .bytes = 4}, {TYPE_UNSIGNED, "uint64", .bytes = 8},
    {TYPE_FLOAT, "float32", .bytes = 4},   {TYPE_FLOAT, "float64", .bytes = 8},
    {TYPE_FLOAT, "float16", .bytes = 2},   {TYPE_FLOAT, "bfloat16", .bytes = 2},
    {TYPE_BOOL, "bool", .bytes = 1},
};
enum { DTYPE_INT32 = 2, DTYPE_UINT8 = 4, DTYPE_FLOAT32 = 8 };

// Where in the request a value is, as a chain to its root.
typedef struct trail {
    const struct trail *outer;
    const char *key; // or NULL for an item
    size_t item;
} trail;

// Values go to the fields of a parameter, or else into a buffer's bytes.
typedef struct {
    subject *about;
    uint32_t parameter;
    const char *name;
    uint8_t *bytes;
    bool lacks_values; // one of them is of a type that is not modelled
    uint64_t next_offset;
} binder;

static void point(problem *fault, const trail *at) {
    char digits[24];
    if (at->outer)
        point(fault, at->outer);
    snprintf(digits, sizeof digits, "%zu", at->item);
    place_add_key(fault->pointer, sizeof fault->pointer, at->key ? at->key : digits,
                  strlen(at->key ? at->key : digits));
}

// Puts the problem that a reader of fields has set under this place.
static void require(const binder *job, const trail *at, bool ok) {
    if (ok)
        return;
    problem *fault = job->about->memory.fault;
    const problem inner = *fault;
    *fault->pointer = '\0';
    point(fault, at);
    size_t length = strlen(fault->pointer);
    snprintf(fault->pointer + length, sizeof fault->pointer - length, "%s", inner.pointer);
    arena_refuse(&job->about->memory);
}

#define REFUSE(job, at, ...)                                                                                   \
    require(job, at, problem_set((job)->about->memory.fault, PROBLEM_INVALID_REQUEST, __VA_ARGS__))

static void add_field(binder *job, const trail *at, program_field field, uint64_t number) {
    if (field.offset < job->next_offset)
        REFUSE(job, at, "The members of \"%s\" overlap, so it cannot be given.", job->name);
    job->next_offset = field.offset + field.bytes;
    field.parameter = job->parameter;
    LIST_ADD(&job->about->memory, job->about->shape.fields, field);
    LIST_ADD(&job->about->memory, job->about->numbers, number);
}

static uint64_t read_real(const binder *job, const trail *at, const json_t *given, const ptx_type *type) {
    double real = json_number_value(given);
    if (!json_is_number(given) && !literal_read_real(json_string_value(given), &real))
        REFUSE(job, at, "\"%s\" takes a number that fits its type, %s, such as 0.5.", job->name, type->name);
    if (type->bytes == 4 && isfinite(real) && isinf((float)real))
        REFUSE(job, at, "%g does not fit \"%s\", of type %s.", real, job->name, type->name);
    return type->bytes == 4 ? bits_of_float((float)real) : bits_of_double(real);
}

// PTX does not say whether an integer is signed, so there it may be either.
static uint64_t read_whole(const binder *job, const trail *at, const json_t *given, const ptx_type *type) {
    int64_t number = json_is_true(given);
    unsigned bits = type->kind == TYPE_BOOL ? 1 : 8 * (unsigned)type->bytes;
    if (json_is_object(given) || json_is_array(given))
        REFUSE(job, at, "\"%s\" takes a whole number, of type %s. Check the order of the arguments.", job->name,
               type->name);
    uint64_t literal = 0;
    bool is_literal = literal_read_whole(json_string_value(given), &literal);
    number = is_literal ? (int64_t)literal : number;
    require(job, at,
            is_literal || json_is_boolean(given) ||
                fields_read_integer(given, job->name, &number, job->about->memory.fault));
    bool is_negative = number < 0 && !is_literal;
    uint64_t size = is_negative ? -(uint64_t)number : (uint64_t)number;
    bool fits_signed = size <= bits_mask(bits) / 2 + is_negative;
    bool fits_unsigned = !is_negative && size <= bits_mask(bits);
    if (!(type->kind == TYPE_SIGNED ? fits_signed
                                    : fits_unsigned || (type->kind == TYPE_OPAQUE && fits_signed)))
        REFUSE(job, at, "%s%" PRIu64 " does not fit \"%s\", of type %s.", is_negative ? "-" : "", size,
               job->name, type->name);
    return (uint64_t)number & bits_mask(bits);
}

static bool is_narrow_real(const ptx_type *type) {
    return type->bytes <= 2 && (type->kind == TYPE_FLOAT || strncmp(type->name, "__half", 6) == 0 ||
                                strncmp(type->name, "__nv_", 5) == 0);
}

static void bind_number(binder *job, const trail *at, const json_t *given, const ptx_type *type,
                        uint64_t offset) {
    if (type->bytes == 0 || type->bytes > 8)
        REFUSE(job, at, "\"%s\" has a part of type %s, which cannot be given.", job->name, type->name);
    bool is_unknown = is_narrow_real(type);
    uint64_t number = is_unknown || type->kind == TYPE_FLOAT ? read_real(job, at, given, type)
                                                             : read_whole(job, at, given, type);
    job->lacks_values |= is_unknown;
    if (job->bytes)
        memcpy(job->bytes + offset, &number, type->bytes);
    else
        add_field(job, at,
                  (program_field){0, (uint32_t)offset, (uint32_t)type->bytes,
                                  is_unknown ? FIELD_UNKNOWN : FIELD_NUMBER, 0},
                  number);
}

static void bind(binder *job, const trail *at, json_t *given, const ptx_type *type, uint64_t offset);

// The type of a buffer's elements, or NULL if only their size is known.
static const ptx_type *read_element(const binder *job, const trail *at, const json_t *given,
                                    const ptx_type *target, program_argument *argument) {
    problem *fault = job->about->memory.fault;
    int dtype = -1;
    require(job, at,
            fields_choice(given, "dtype", dtype_names, &dtype, fault) &&
                fields_count(given, "element_bytes", &argument->element_bytes, fault));
    const ptx_type *element = target && target->bytes ? target : dtype >= 0 ? &dtypes[dtype] : NULL;
    if (element && ((argument->element_bytes && argument->element_bytes != element->bytes) ||
                    (dtype >= 0 && dtypes[dtype].bytes != element->bytes)))
        REFUSE(job, at,
               "The elements of \"%s\" are of type %s, with %" PRIu64 " bytes. Remove the size that disagrees.",
               job->name, element->name, element->bytes);
    if (!element && !argument->element_bytes && !target)
        REFUSE(job, at,
               "PTX does not say what a pointer points to. Add \"dtype\", such as \"float32\", or "
               "\"element_bytes\".");
    argument->counts_bytes = !element && !argument->element_bytes;
    argument->element_bytes = element ? element->bytes : MAX(argument->element_bytes, 1);
    return argument->counts_bytes ? &dtypes[DTYPE_UINT8] : element;
}

static void read_contents(const binder *job, const trail *at, json_t *given, const ptx_type *element,
                          program_argument *argument, visit_buffer *memory) {
    json_t *values = json_object_get(given, "values");
    uint64_t length = json_array_size(values);
    require(job, at, fields_count(given, "length", &length, job->about->memory.fault));
    if (!values && !json_object_get(given, "length"))
        REFUSE(job, at, "The buffer \"%s\" needs its \"length\" in elements, or its \"values\".",
               argument->name);
    if (values && (!json_is_array(values) || length != json_array_size(values)))
        REFUSE(job, at, "\"values\" is a list with an item for each element. With it, leave out \"length\".");
    if (values && !element)
        REFUSE(job, at, "\"values\" needs a \"dtype\", such as \"int32\".");
    if (length > LARGEST_BUFFER / argument->element_bytes)
        REFUSE(job, at, "The buffer \"%s\" is larger than 4 TiB.", argument->name);
    memory->bytes = length * argument->element_bytes;
    if (!values)
        return;
    binder filler = {job->about, .name = argument->name,
                     .bytes = ARENA_NEW(&job->about->memory, uint8_t, memory->bytes)};
    const trail list = {at, "values", 0};
    if (json_is_array(json_array_get(values, 0)) && element->kind != TYPE_STRUCT &&
        element->kind != TYPE_ARRAY && element->kind != TYPE_POINTER)
        REFUSE(job, &list, "The elements of \"%s\" are numbers, so \"values\" is one flat list. Join its rows.",
               argument->name);
    for (size_t i = 0; i < length; i++)
        bind(&filler, &(trail){&list, NULL, i}, json_array_get(values, i), element,
             i * argument->element_bytes);
    *memory = (visit_buffer){memory->bytes, filler.bytes, memory->bytes};
    argument->has_values = !filler.lacks_values;
}

static void merge_buffer(const binder *job, const trail *at, uint32_t id, program_argument argument,
                         subject_buffer memory) {
    subject_buffer *earlier = &job->about->buffers.items[id];
    bool values_differ = memory.memory.values && earlier->memory.values &&
                         memory.memory.bytes == earlier->memory.bytes &&
                         memcmp(memory.memory.values, earlier->memory.values, memory.memory.bytes) != 0;
    if (memory.memory.bytes != earlier->memory.bytes || values_differ ||
        (memory.has_expectation && earlier->has_expectation && memory.expect != earlier->expect))
        REFUSE(job, at,
               "\"%s\" was given before, differently. One name is one buffer: give just the name again, or use "
               "another.",
               argument.name);
    *earlier = (subject_buffer){memory.memory.values ? memory.memory : earlier->memory,
                                memory.has_expectation || earlier->has_expectation,
                                memory.has_expectation ? memory.expect : earlier->expect};
    job->about->shape.buffers.items[id].has_values |= argument.has_values;
}

// `target` is NULL if the PTX does not say what the pointer points to.
static void bind_pointer(binder *job, const trail *at, json_t *given, const ptx_type *target, uint64_t offset) {
    static const char *const names[] = {"name", "length", "values", "expect", "dtype", "element_bytes", NULL};
    subject *about = job->about;
    if (job->bytes)
        REFUSE(job, at,
               "The elements of \"%s\" hold pointers, which cannot be given. Give its \"length\" instead.",
               job->name);
    if (json_is_null(given) || (json_is_integer(given) && json_integer_value(given) == 0)) {
        add_field(job, at, (program_field){0, (uint32_t)offset, 8, FIELD_NULL, 0}, 0);
        return;
    }
    const json_t *name = json_object_get(given, "name");
    if (!json_is_object(given) || (name && !json_string_length(name)))
        REFUSE(job, at,
               "\"%s\" is a pointer. Give a buffer such as {\"name\": \"%s\", \"length\": 1000}, or null.",
               job->name, job->name);
    int expect = -1;
    require(job, at,
            fields_check_names(names, given, about->memory.fault) &&
                fields_choice(given, "expect", expectation_names, &expect, about->memory.fault));
    program_argument argument = {.name = name ? json_string_value(name) : job->name};
    subject_buffer memory = {.has_expectation = expect >= 0, .expect = (expectation)MAX(expect, 0)};
    uint32_t id = 0;
    while (id < about->buffers.count &&
           (!name || strcmp(about->shape.buffers.items[id].name, argument.name) != 0))
        id++;
    if (id < about->buffers.count && !json_object_get(given, "length") && !json_object_get(given, "values"))
        memory.memory.bytes = about->buffers.items[id].memory.bytes;
    else
        read_contents(job, at, given, read_element(job, at, given, target, &argument), &argument,
                      &memory.memory);
    if (id < about->buffers.count) {
        merge_buffer(job, at, id, argument, memory);
    } else {
        LIST_ADD(&about->memory, about->shape.buffers, argument);
        LIST_ADD(&about->memory, about->buffers, memory);
    }
    add_field(job, at, (program_field){0, (uint32_t)offset, 8, FIELD_BUFFER, id}, memory.memory.bytes);
}

static bool is_empty(const ptx_member *member) {
    return member->type->kind == TYPE_STRUCT && member->type->members.count == 0;
}

// A struct is a list of its members, or an object that names them. One with a single member may be just that.
static void bind_struct(binder *job, const trail *at, json_t *given, const ptx_type *type, uint64_t offset) {
    size_t count = 0, named = 0, item = 0;
    LIST_EACH(member, type->members) {
        count += !is_empty(member);
        named += !is_empty(member) && json_object_get(given, member->name);
    }
    bool is_listed = json_is_array(given) && json_array_size(given) == count;
    bool is_named = json_is_object(given) && named == count && json_object_size(given) == count;
    if (!is_listed && !is_named && count != 1) {
        problem *fault = job->about->memory.fault;
        problem_set(fault, PROBLEM_INVALID_REQUEST,
                    "\"%s\" is a struct %s. Give a list of its %zu members:", job->name, type->name, count);
        LIST_EACH(member, type->members)
        problem_add(fault, is_empty(member) ? "%.0s" : " %s", member->name);
        require(job, at, false);
    }
    const char *outer = job->name;
    LIST_EACH(member, type->members) {
        if (is_empty(member))
            continue;
        const trail inner = {at, is_named ? member->name : NULL, item};
        job->name = member->name;
        bind(job, is_listed || is_named ? &inner : at,
             is_listed  ? json_array_get(given, item++)
             : is_named ? json_object_get(given, member->name)
                        : given,
             member->type, offset + member->offset);
    }
    job->name = outer;
}

static void bind(binder *job, const trail *at, json_t *given, const ptx_type *type, uint64_t offset) {
    if (type->kind == TYPE_POINTER) {
        bind_pointer(job, at, given, type->target, offset);
    } else if (type->kind == TYPE_STRUCT && !is_narrow_real(type)) {
        bind_struct(job, at, given, type, offset);
    } else if (type->kind == TYPE_ARRAY) {
        uint64_t each = MAX(type->target->bytes, 1);
        if (!json_is_array(given) || json_array_size(given) > type->bytes / each)
            REFUSE(job, at, "\"%s\" is an array. Give a list of up to %" PRIu64 " items; the rest are 0.",
                   job->name, type->bytes / each);
        for (size_t i = 0; i < json_array_size(given); i++)
            bind(job, &(trail){at, NULL, i}, json_array_get(given, i), type->target, offset + i * each);
    } else {
        if (type->kind == TYPE_OPAQUE)
            REFUSE(job, at, "\"%s\" is a bit field or of another type that cannot be given.", job->name);
        bind_number(job, at, given, type, offset);
    }
}

static bool is_fraction(const json_t *given) {
    return json_is_real(given) && json_real_value(given) != trunc(json_real_value(given));
}

// Without types a struct's members are laid out as C would: pointers, and numbers that are int32 or float32
// unless they come as {"value", "dtype"}.
static void bind_untyped_struct(binder *job, const trail *at, json_t *given, const ptx_variable *parameter) {
    for (size_t i = 0; i < json_array_size(given); i++) {
        const trail inner = {at, NULL, i};
        json_t *member = json_array_get(given, i), *number = json_object_get(member, "value");
        int dtype = json_is_real(number ? number : member) ? DTYPE_FLOAT32 : DTYPE_INT32;
        require(job, &inner,
                !number || fields_choice(member, "dtype", dtype_names, &dtype, job->about->memory.fault));
        if (!number && (json_is_object(member) || json_is_null(member)))
            bind_pointer(job, &inner, member, NULL, roundup(job->next_offset, 8UL));
        else
            bind_number(job, &inner, number ? number : member, &dtypes[dtype],
                        roundup(job->next_offset, dtypes[dtype].bytes));
    }
    if (job->next_offset > parameter->bytes ||
        roundup(job->next_offset, parameter->alignment) < parameter->bytes)
        REFUSE(job, at,
               "\"%s\" is a struct of %" PRIu64 " bytes, and this makes %" PRIu64
               ". List its members, with wide numbers as {\"value\": 5, \"dtype\": \"int64\"}.",
               job->name, parameter->bytes, job->next_offset);
}

static void bind_parameter(binder *job, const trail *at, json_t *given, const ptx_variable *parameter) {
    bool is_real =
        parameter->declared == TYPE_FLOAT || (parameter->declared == TYPE_OPAQUE && is_fraction(given));
    const ptx_type declared = {
        is_real ? TYPE_FLOAT : TYPE_OPAQUE,
        arena_print(&job->about->memory, "%c%" PRIu64, is_real ? 'f' : 'b', 8 * parameter->bytes),
        .bytes = parameter->bytes};
    if (parameter->type && parameter->type->bytes == parameter->bytes)
        bind(job, at, given, parameter->type, 0);
    else if (parameter->is_array)
        bind_untyped_struct(job, at, given, parameter);
    else if (parameter->bytes == 8 && (json_is_object(given) || json_is_null(given)))
        bind_pointer(job, at, given, NULL, 0);
    else
        bind_number(job, at, given, &declared, 0);
}

void arguments_bind(subject *about, json_t *list) {
    const trail root = {NULL, "args", 0};
    const ptx_variable *variables = about->module->variables.items;
    uint32_t count = about->kernel->parameters.count;
    if ((list && !json_is_array(list)) || json_array_size(list) != count) {
        problem *fault = about->memory.fault;
        problem_set(fault, PROBLEM_INVALID_REQUEST,
                    "The kernel has %" PRIu32 " parameter%s, so \"args\" must be a list of as many%s", count,
                    count == 1 ? "" : "s", count ? ":" : ".");
        LIST_EACH(id, about->kernel->parameters)
        problem_add(fault, " %s%s", variables[*id].name,
                    id + 1 < about->kernel->parameters.items + count
                        ? ","
                        : ". A pointer takes a buffer, such as {\"name\": \"x\", \"length\": 1000}.");
        require(&(binder){.about = about}, &root, false);
    }
    for (uint32_t i = 0; i < count; i++) {
        const ptx_variable *parameter = &variables[about->kernel->parameters.items[i]];
        bind_parameter(&(binder){about, i, .name = parameter->name}, &(trail){&root, NULL, i},
                       json_array_get(list, i), parameter);
    }
}
