// program_translate: walks a kernel until a walk learns nothing new.
#include "base/clock.h"
#include "base/limit.h"
#include "ptx/translate/translator.h"

enum { MOST_WALKS = 100 };

typedef struct {
    translator state;
    graph builder;
    const ptx_function *kernel;
    const char *source;
    arena lasting, passing;
} translation;

// Whatever the arguments leave out is padding, which reads as 0.
static void bind_arguments(translator *t, const ptx_function *kernel) {
    uint32_t next = 0;
    for (uint32_t parameter = 0; parameter < kernel->parameters.count; parameter++) {
        uint32_t variable = kernel->parameters.items[parameter], own = object_of_variable(t, variable);
        for (uint64_t at = 0; at < object_at(t, own)->bytes;) {
            const program_field *field = next < t->shape->fields.count ? &t->shape->fields.items[next] : NULL;
            if (!field || field->parameter != parameter || field->offset != at) {
                private_store(t, own, value_constant(t, at++), 1, value_of(NODE_FALSE), NODE_TRUE);
                continue;
            }
            value given =
                field->kind == FIELD_UNKNOWN
                    ? value_unknown(reason_for(t, REASON_OPERATION, "a float of 16 bits or fewer"))
                : field->kind == FIELD_NUMBER
                    ? value_of(graph_leaf(t->g, NODE_INPUT, 8 * field->bytes, INPUT_ARGUMENTS + next))
                    : object_pointer(t, field->kind == FIELD_NULL ? object_of_null(t, variable) : field->buffer,
                                     0);
            private_store(t, own, value_constant(t, at), field->bytes, given, NODE_TRUE);
            at += field->bytes;
            next++;
        }
    }
}

// A walk that cut a cell in two had read nonsense from it, so what else it learned is dropped.
static void unlearn(translator *t) {
    memset(t->loops, 0, t->flow.regions.count * sizeof *t->loops);
    LIST_EACH(each, t->objects) {
        each->is_written = false;
        each->is_indexed = each->kind == OBJECT_PRIVATE && !each->edges;
        each->held = (value){0};
    }
    t->writes_anywhere = false;
}

static void start_walk(translation *job) {
    translator *t = &job->state;
    arena_free(&job->passing);
    arena_follow(&job->passing, &job->lasting);
    graph_start(t->g);
    LIST_EACH(each, t->objects)
    each->array = 0;
    t->has_learned = t->has_recut = t->has_fence = t->has_atomic = false;
    t->sites_at_arrival = UINT32_MAX;
    t->frame = 0;
    t->blocks = ARENA_NEW(t->passing, block_state, t->flow.blocks.count);
    t->at = (path){.may = NODE_TRUE, .sure = NODE_TRUE};
    for (uint32_t cell = 0; cell < CELL_FIRST_FREE; cell++)
        path_write(t, &t->at, cell, value_of(NODE_FALSE));
}

static void translate(void *context) {
    translation *job = context;
    translator *t = &job->state;
    program *code = t->g->code;
    arena_follow(&job->lasting, &code->memory);
    t->source = text_open(t->lasting, job->source);
    flow_inline(t->lasting, &t->flow, t->module, job->kernel);
    bool is_nested = flow_nest(t->lasting, &t->flow);
    t->loops = ARENA_NEW(t->lasting, loop_facts, t->flow.regions.count);
    t->frames = ARENA_NEW(t->lasting, frame_state, t->flow.frames.count);
    t->short_lived = ARENA_NEW(t->lasting, value *, t->module->functions.count);
    LIST_ADD(t->lasting, t->reasons, (program_reason){0});
    objects_start(t);
    for (int walks = 0; walks == 0 || t->has_learned || t->has_recut; walks++) {
        if (walks == MOST_WALKS)
            graph_refuse(t->lasting);
        if (t->has_recut)
            unlearn(t);
        start_walk(job);
        bind_arguments(t, job->kernel);
        if (is_nested)
            walk_region(t, 0, t->at);
        else
            site_add_unmodelled(t, "a jump into the middle of a loop");
    }
    code->has_hidden_order |= t->has_fence && t->has_atomic;
    graph_finish(t->g);
}

bool program_translate(program *code, const ptx_module *module, const ptx_function *kernel,
                       const program_shape *shape, const compiled_code *notes, const char *source,
                       problem *fault) {
    translation job = {.kernel = kernel, .source = source ? source : ""};
    job.builder = (graph){.code = code, .scratch = &job.lasting};
    job.state = (translator){&job.builder,
                             module,
                             shape,
                             notes,
                             .lasting = &job.lasting,
                             .passing = &job.passing,
                             .cell_count = CELL_FIRST_FREE,
                             .deadline = clock_ms() + 1000.0 * (double)limit_of(LIMIT_COMPILE_TIME)};
    code->cluster = ptx_axes(kernel->cluster);
    bool ok = arena_try(&code->memory, translate, &job, fault);
    arena_free(&job.passing);
    arena_free(&job.lasting);
    return ok;
}
