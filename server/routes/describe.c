#include "routes/describe.h"

#include "base/clock.h"
#include "routes/arguments.h"
#include "routes/decode.h"
#include "json/fields.h"
#include "json/place.h"

#include <ctype.h>

enum { MOST_PARAMETERS = 256 };

// Each field of a subject, with the ones that it belongs to.
static const struct {
    const char *name;
    unsigned kinds;
} subject_fields[] = {
    {"source", 1 << SUBJECT_KERNEL},
    {"ptx", 1 << SUBJECT_KERNEL},
    {"index", 1 << SUBJECT_FORMULA},
    {"code", 1 << SUBJECT_FORMULA},
    {"params", 1 << SUBJECT_FORMULA},
    {"kernel", 1 << SUBJECT_KERNEL},
    {"args", 1 << SUBJECT_KERNEL},
    {"shared_bytes", 1 << SUBJECT_KERNEL},
    {"buffer", 1 << SUBJECT_KERNEL},
    {"scheme", 1 << SUBJECT_SCHEME},
    {"extent", 1 << SUBJECT_SCHEME},
    {"pitch", 1 << SUBJECT_SCHEME},
    {"size", 1 << SUBJECT_SCHEME | 1 << SUBJECT_FORMULA},
    {"space", 1 << SUBJECT_SCHEME | 1 << SUBJECT_FORMULA},
    {"element_bytes", 1 << SUBJECT_SCHEME | 1 << SUBJECT_FORMULA},
};

typedef struct {
    request *call;
    subject *about;
} describer;

// The first field that only users' code has, or NULL.
static const char *leading_field(const request *call, unsigned *kind) {
    for (size_t i = 0; !(subject_fields[i].kinds & 1 << SUBJECT_SCHEME); i++) {
        if (json_object_get(call->fields, subject_fields[i].name)) {
            *kind = (unsigned)bits_trailing_zeros(subject_fields[i].kinds);
            return subject_fields[i].name;
        }
    }
    return NULL;
}

bool describe_has_code(const request *call) {
    unsigned kind = 0;
    return leading_field(call, &kind);
}

static void require(const describer *job, bool ok) {
    if (!ok)
        arena_refuse(&job->about->memory);
}

static const char *pointer_to(const describer *job, const char *name) {
    return arena_print(&job->about->memory, "/%s", name);
}

static unsigned find_kind(const describer *job) {
    request *call = job->call;
    unsigned kind = SUBJECT_SCHEME;
    const char *leader = leading_field(call, &kind);
    for (size_t i = 0; i < COUNT_OF(subject_fields); i++) {
        const char *name = subject_fields[i].name;
        bool is_second_text = i == 1 && leader && strcmp(leader, "source") == 0;
        if (json_object_get(call->fields, name) && (is_second_text || !(subject_fields[i].kinds >> kind & 1)))
            require(job,
                    problem_at(&call->fault, PROBLEM_INVALID_REQUEST, pointer_to(job, name),
                               "\"%s\" does not go with \"%s\". A request has one subject: a \"scheme\", a "
                               "formula (\"index\", with "
                               "\"code\" and \"params\"), or a kernel (\"source\" or \"ptx\", with \"args\").",
                               name, leader));
    }
    return kind;
}

static const char *text_of(const describer *job, const char *name) {
    return decode_text(job->call, &job->about->memory, name);
}

// In a query such a field is JSON text. NULL if it is absent.
static json_t *structure_of(const describer *job, const char *name) {
    json_t *given = json_object_get(job->call->fields, name);
    json_t *parsed =
        json_is_string(given) ? json_loads(json_string_value(given), JSON_REJECT_DUPLICATES, NULL) : NULL;
    return parsed && json_object_set_new(job->call->fields, name, parsed) == 0 ? parsed : given;
}

static bool is_identifier(const char *name) {
    size_t length = 0;
    while (isalnum((unsigned char)name[length]) || name[length] == '_')
        length++;
    return length > 0 && !name[length] && !isdigit((unsigned char)*name);
}

static void read_formula(const describer *job, uint64_t size) {
    problem *fault = &job->call->fault;
    const char *index = text_of(job, "index");
    require(job, index || problem_at(fault, PROBLEM_INVALID_REQUEST, "/index",
                                     "\"index\" is missing. Add the expression that gives a thread's index, or "
                                     "send a whole kernel as \"source\"."));
    json_t *named = structure_of(job, "params");
    require(job, !named || (json_is_object(named) && json_object_size(named) <= MOST_PARAMETERS) ||
                     problem_at(fault, PROBLEM_INVALID_REQUEST, "/params",
                                "\"params\" names up to %d integers, as in {\"n\": 1000}.", MOST_PARAMETERS));
    compiler_parameter parameters[MOST_PARAMETERS];
    int64_t values[MOST_PARAMETERS];
    size_t count = 0;
    for (void *member = json_object_iter(named); member;
         member = json_object_iter_next(named, member), count++) {
        const char *name = json_object_iter_key(member);
        if (!(is_identifier(name) ||
              problem_set(fault, PROBLEM_INVALID_REQUEST, "\"%.60s\" is not a name in C++.", name)) ||
            !fields_read_integer(json_object_iter_value(member), name, &values[count], fault)) {
            strcpy(fault->pointer, "/params");
            place_add_key(fault->pointer, sizeof fault->pointer, name, strlen(name));
            require(job, false);
        }
        parameters[count] = (compiler_parameter){name, values[count] != (int32_t)values[count]};
    }
    subject_of_formula(job->about, text_of(job, "code"), index, parameters, values, count, size);
}

static void read_kernel(const describer *job) {
    request *call = job->call;
    subject *about = job->about;
    const char *source = text_of(job, "source"), *ptx = text_of(job, "ptx"), *name = text_of(job, "kernel");
    require(job, source || ptx ||
                     problem_at(&call->fault, PROBLEM_INVALID_REQUEST, "/source",
                                "\"source\" is missing. Add the kernel's text there, or its PTX as \"ptx\". "
                                "\"kernel\" is only its name."));
    require(job, fields_count(call->fields, "shared_bytes", &about->shared_bytes, &call->fault));
    (source ? subject_load_source : subject_load_ptx)(about, source ? source : ptx,
                                                      name && *name ? name : NULL);
    arguments_bind(about, structure_of(job, "args"));
    subject_translate(about);
}

static void describe(void *context) {
    const describer *job = context;
    request *call = job->call;
    subject *about = job->about;
    const layout *launch = &about->launch;
    unsigned kind = find_kind(job);
    int expect = kind == SUBJECT_KERNEL || json_object_get(call->fields, "pitch") ? EXPECT_UNIQUE
                 : launch->scheme == SCHEME_BLOCK                                 ? EXPECT_IN_BOUNDS
                                                                                  : EXPECT_ONE_TO_ONE;
    uint64_t size = kind == SUBJECT_SCHEME ? layout_span(launch) : layout_threads(launch);
    require(job, fields_choice(call->fields, "expect", expectation_names, &expect, &call->fault) &&
                     fields_count(call->fields, "size", &size, &call->fault));
    subject_place(about);
    about->expect = (expectation)expect;
    if (kind == SUBJECT_SCHEME)
        subject_of_scheme(about, size);
    else if (kind == SUBJECT_FORMULA)
        read_formula(job, size);
    else
        read_kernel(job);
}

bool describe_subject(request *call, const layout *launch, subject *about) {
    *about = (subject){&call->job, .launch = *launch};
    call->job.started_computing_at = clock_ms();
    return arena_try(&about->memory, describe, &(describer){call, about}, &call->fault);
}

bool describe_buffer(request *call, const subject *about, uint32_t *memory) {
    const json_t *wanted = json_object_get(call->fields, "buffer");
    const program *code = about->code;
    *memory = 0;
    if (!wanted && about->buffers.count == 1)
        return true;
    for (; json_is_string(wanted) && *memory < code->buffers.count; ++*memory)
        if (code->buffers.items[*memory].is_listed &&
            strcmp(code->buffers.items[*memory].name, json_string_value(wanted)) == 0)
            return true;
    problem_at(&call->fault, PROBLEM_INVALID_REQUEST, "/buffer",
               "Set \"buffer\" to the name of one of the kernel's buffers:");
    LIST_EACH(each, code->buffers)
    if (each->is_listed)
        problem_add(&call->fault, " \"%s\"", each->name);
    return false;
}

bool describe_finish(request *call, subject *about) {
    work *job = &call->job;
    double now = clock_ms(), from = job->started_computing_at + job->compile_ms;
    return work_count(job, PHASE_COMPUTE, from, now, now - from, &call->fault) &&
           subject_settle(about, &call->fault);
}
