#include "routes/parameters.h"

#include "engine/code/subject.h"
#include "json/place.h"

typedef struct {
    subject about;
    const char *source, *name;
    json_t *list;
} parameter_lister;

static const char *type_name(arena *memory, const ptx_type *type, int stars) {
    enum { MOST_STARS = 8 }; // pointers may form a cycle
    if (type->kind == TYPE_POINTER && stars < MOST_STARS)
        return type_name(memory, type->target, stars + 1);
    if (type->kind == TYPE_ARRAY && !stars)
        return arena_print(memory, "%s[]", type_name(memory, type->target, 0));
    return arena_print(memory, "%s%.*s", type->name, stars ? stars + 1 : 0, " ********");
}

static void add_parameter(arena *memory, json_t *list, const char *name, const ptx_type *type) {
    static const char *const kinds[] = {
        [TYPE_OPAQUE] = "other",     [TYPE_BOOL] = "boolean", [TYPE_SIGNED] = "integer",
        [TYPE_UNSIGNED] = "integer", [TYPE_FLOAT] = "real",   [TYPE_POINTER] = "pointer",
        [TYPE_ARRAY] = "array",      [TYPE_STRUCT] = "struct"};
    const char *written = type_name(memory, type, 0);
    json_t *members = type->kind == TYPE_STRUCT ? json_array() : NULL;
    if (json_array_append_new(list, json_pack("{so,so,ss,so*}", "name", place_quote(name), "type",
                                              place_quote(written), "kind", kinds[type->kind], "members",
                                              members)) != 0) {
        problem_no_memory(memory->fault);
        arena_refuse(memory);
    }
    LIST_EACH(member, type->members)
    if (member->type->kind != TYPE_STRUCT || member->type->members.count) // an empty one takes no argument
        add_parameter(memory, members, member->name, member->type);
}

static void list_parameters(void *context) {
    static const ptx_type unknown = {.kind = TYPE_OPAQUE, .name = "unknown"};
    parameter_lister *job = context;
    subject_load_source(&job->about, job->source, job->name);
    LIST_EACH(id, job->about.kernel->parameters) {
        const ptx_variable *parameter = &job->about.module->variables.items[*id];
        add_parameter(&job->about.memory, job->list, parameter->name,
                      parameter->type ? parameter->type : &unknown);
    }
}

json_t *parameters_describe(request *call, const char *source, const char *name) {
    parameter_lister job = {{.job = &call->job}, source, name && *name ? name : NULL, json_array()};
    bool ok = (job.list || problem_no_memory(&call->fault)) &&
              arena_try(&job.about.memory, list_parameters, &job, &call->fault);
    subject_free(&job.about);
    if (!ok)
        json_decref(job.list);
    return ok ? job.list : NULL;
}
