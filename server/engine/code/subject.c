#include "engine/code/subject.h"

#include "base/cache.h"
#include "base/clock.h"
#include "engine/code/kernels.h"
#include "ptx/lookup.h"
#include "ptx/source/pasted.h"

#include <stdlib.h>

const char *const expectation_names[] = {"one_to_one", "unique", "in_bounds", NULL};

enum { PLAIN, OPTIMISED };

typedef struct loaded_code {
    cache_entry entry;
    compiled_code compiled;
    ptx_module modules[2];
    const ptx_function *kernels[2];
} loaded_code;

typedef struct translated_code {
    cache_entry entry;
    loaded_code *source; // NULL for a scheme
    program code;
} translated_code;

static void destroy_loaded(cache_entry *entry) {
    loaded_code *loaded = (loaded_code *)entry;
    compiled_code_free(&loaded->compiled);
    ptx_free(&loaded->modules[PLAIN]);
    ptx_free(&loaded->modules[OPTIMISED]);
    free(loaded);
}

static void destroy_translated(cache_entry *entry) {
    translated_code *translated = (translated_code *)entry;
    program_free(&translated->code);
    cache_release((cache_entry *)translated->source);
    free(translated);
}

static void require(subject *about, bool ok) {
    if (!ok)
        arena_refuse(&about->memory);
}

static bool choose_gpu(subject *about, problem *fault) {
    backend *chosen = backends_choose(about->job->choice, INFINITY, fault);
    about->gpu = chosen && chosen->device ? chosen : NULL;
    if (about->gpu)
        about->gpu->requests++;
    return about->gpu;
}

void subject_place(subject *about) {
    work *job = about->job;
    job->values.may_leave = job->choice == BACKEND_AUTO;
    require(about, (job->choice != BACKEND_GPU || choose_gpu(about, about->memory.fault)) &&
                       store_move(&job->values, backends_cpu(), about->memory.fault));
}

bool subject_find_gpu(subject *about) {
    problem unheard;
    return about->gpu || choose_gpu(about, &unheard);
}

bool subject_settle(subject *about, problem *fault) {
    problem unheard;
    if (about->job->choice == BACKEND_GPU)
        return store_move(&about->job->values, about->gpu, fault);
    if (about->has_used_gpu) // or else the CPU writes the reply
        store_move(&about->job->values, about->gpu, &unheard);
    return true;
}

static void add_to_key(buffer *key, const char *text) {
    buffer_add(key, text ? text : "", text ? strlen(text) + 1 : 1);
}

// Takes the key. Gives the caller the entry that has it, or else a new one of this size.
static void *find_or_make(subject *about, buffer *key, size_t size, void (*destroy)(cache_entry *),
                          bool *is_new) {
    cache_entry *entry = key->failed ? NULL : cache_find(key);
    *is_new = !entry && !key->failed && (entry = calloc(1, size));
    if (*is_new)
        *entry = (cache_entry){*key, .destroy = destroy, .holders = 1};
    else
        buffer_free(key);
    require(about, entry || problem_no_memory(about->memory.fault));
    return entry;
}

static bool begin_loading(subject *about, buffer *key) {
    bool is_new = false;
    about->loaded = find_or_make(about, key, sizeof *about->loaded, destroy_loaded, &is_new);
    return is_new;
}

static void keep_loaded(subject *about, double started) {
    loaded_code *loaded = about->loaded;
    loaded->entry.bytes = arena_disown(&loaded->modules[PLAIN].memory) +
                          arena_disown(&loaded->modules[OPTIMISED].memory) + loaded->compiled.text.length +
                          loaded->compiled.variables.length;
    cache_add(&loaded->entry);
    about->job->compile_ms += clock_ms() - started;
}

// Optimised PTX has no debug information to tell the user's variables from a library's.
static void name_users_variables(subject *about) {
    const ptx_module *modules = about->loaded->modules;
    lookup_table users = {0};
    LIST_EACH(plain, modules[PLAIN].variables)
    if (plain->is_users && (plain->space == SPACE_GLOBAL || plain->space == SPACE_CONSTANT))
        *(ptx_variable *)lookup_add(&users, &about->memory, plain->symbol, (uint32_t)strlen(plain->symbol),
                                    sizeof *plain) = *plain;
    LIST_EACH(variable, modules[OPTIMISED].variables) {
        const ptx_variable *plain = lookup_find(&users, variable->symbol, (uint32_t)strlen(variable->symbol));
        if (plain && plain->space == variable->space) {
            variable->is_users = true;
            variable->name = plain->name;
            variable->type = plain->type;
        }
    }
}

static void read_compiled(subject *about, double started) {
    loaded_code *loaded = about->loaded;
    buffer *texts[] = {&loaded->compiled.plain, &loaded->compiled.optimised};
    for (int kind = PLAIN; kind <= OPTIMISED && texts[kind]->length; kind++) {
        require(about, ptx_read(&loaded->modules[kind], texts[kind]->data, texts[kind]->length,
                                COMPILER_SOURCE_NAME, about->memory.fault));
        loaded->kernels[kind] =
            kernels_find(&about->memory, &loaded->modules[kind], loaded->compiled.symbol.data);
        require(about, loaded->kernels[kind]);
        buffer_free(texts[kind]);
    }
    name_users_variables(about);
    keep_loaded(about, started);
}

static void finish_loading(subject *about, bool was_compiled) {
    about->module = &about->loaded->modules[PLAIN];
    about->kernel = about->loaded->kernels[PLAIN];
    about->notes = was_compiled ? &about->loaded->compiled : NULL;
}

void subject_load_source(subject *about, const char *source, const char *name) {
    double started = clock_ms();
    buffer key = {0};
    add_to_key(&key, "source");
    add_to_key(&key, name);
    add_to_key(&key, source);
    about->kind = SUBJECT_KERNEL;
    if (begin_loading(about, &key)) {
        require(about, compiler_compile_kernel(source, name, &about->loaded->compiled, about->memory.fault));
        read_compiled(about, started);
    }
    finish_loading(about, true);
}

void subject_load_ptx(subject *about, const char *text, const char *name) {
    double started = clock_ms();
    problem *fault = about->memory.fault;
    buffer key = {0};
    add_to_key(&key, "ptx");
    add_to_key(&key, name);
    add_to_key(&key, text);
    about->kind = SUBJECT_KERNEL;
    if (begin_loading(about, &key)) {
        ptx_module *module = &about->loaded->modules[PLAIN];
        buffer clean = {0};
        pasted_clean_ptx(text, &clean);
        bool is_read =
            clean.failed ? problem_no_memory(fault) : ptx_read(module, clean.data, clean.length, NULL, fault);
        buffer_free(&clean);
        if (!is_read && fault->code == PROBLEM_COMPILE_ERROR)
            strcpy(fault->pointer, "/ptx");
        require(about, is_read && (about->loaded->kernels[PLAIN] = kernels_find(&about->memory, module, name)));
        keep_loaded(about, started);
    }
    finish_loading(about, false);
}

static void add_shape_to_key(buffer *key, const program_shape *shape) {
    buffer_add(key, &shape->fields.count, sizeof shape->fields.count);
    LIST_EACH(field, shape->fields)
    buffer_add(key, field, sizeof *field);
    LIST_EACH(argument, shape->buffers) {
        const uint64_t facts[] = {argument->element_bytes, argument->counts_bytes, argument->has_values};
        buffer_add(key, facts, sizeof facts);
        add_to_key(key, argument->name);
    }
}

// A translation holds its source, so no other can have the same address while it is in the cache.
static const program *translate(subject *about, int kind) {
    double started = clock_ms();
    loaded_code *source = about->loaded;
    const uint64_t head[] = {0, (uintptr_t)source, source ? (uint64_t)kind : about->launch.scheme};
    buffer key = {0};
    buffer_add(&key, head, sizeof head);
    add_shape_to_key(&key, &about->shape);
    bool is_new = false;
    translated_code *made = about->translated[kind] =
        find_or_make(about, &key, sizeof *made, destroy_translated, &is_new);
    if (!is_new)
        return &made->code;
    if ((made->source = source))
        cache_hold(&source->entry);
    require(about, source ? program_translate(&made->code, &source->modules[kind], source->kernels[kind],
                                              &about->shape, about->notes, source->compiled.text.data,
                                              about->memory.fault)
                          : program_of_scheme(&made->code, about->launch.scheme, about->memory.fault));
    made->entry.bytes =
        arena_disown(&made->code.memory) + (source ? source->entry.bytes + source->entry.key.length : 0);
    cache_add(&made->entry);
    about->job->compile_ms += source ? clock_ms() - started : 0;
    return &made->code;
}

void subject_translate(subject *about) {
    require(about, kernels_check_launch(about->kernel, &about->launch, about->memory.fault));
    about->code = translate(about, PLAIN);
    require(about, kernels_check_shared(about->code, about->shared_bytes, about->memory.fault));
}

const program *subject_optimised(subject *about) {
    return about->loaded && about->loaded->kernels[OPTIMISED] ? translate(about, OPTIMISED) : NULL;
}

static void add_index_buffer(subject *about, uint64_t size) {
    arena *memory = &about->memory;
    LIST_ADD(memory, about->shape.fields, (program_field){0, 0, 8, FIELD_BUFFER, 0});
    LIST_ADD(memory, about->shape.buffers, (program_argument){"index", .element_bytes = 1});
    LIST_ADD(memory, about->buffers, (subject_buffer){.memory = {.bytes = size}});
    LIST_ADD(memory, about->numbers, size);
}

void subject_of_scheme(subject *about, uint64_t size) {
    const layout *launch = &about->launch;
    const uint64_t inputs[] = {launch->extent.x, launch->extent.y, launch->extent.z, launch->pitch};
    add_index_buffer(about, size);
    for (size_t i = 0; i < COUNT_OF(inputs); i++)
        LIST_ADD(&about->memory, about->numbers, inputs[i]);
    about->code = translate(about, PLAIN);
}

void subject_of_formula(subject *about, const char *code, const char *index,
                        const compiler_parameter *parameters, const int64_t *values, size_t count,
                        uint64_t size) {
    double started = clock_ms();
    about->kind = SUBJECT_FORMULA;
    add_index_buffer(about, size);
    for (uint32_t i = 0; i < count; i++) {
        LIST_ADD(&about->memory, about->shape.fields,
                 (program_field){1 + i, 0, parameters[i].is_wide ? 8 : 4, FIELD_NUMBER, 0});
        LIST_ADD(&about->memory, about->numbers, (uint64_t)values[i]);
    }
    buffer key = {0};
    add_to_key(&key, "formula");
    add_to_key(&key, code);
    add_to_key(&key, index);
    for (size_t i = 0; i < count; i++) {
        add_to_key(&key, parameters[i].name);
        add_to_key(&key, parameters[i].is_wide ? "long" : "int");
    }
    if (begin_loading(about, &key)) {
        require(about, compiler_compile_formula(code, index, parameters, count, &about->loaded->compiled,
                                                about->memory.fault));
        read_compiled(about, started);
    }
    finish_loading(about, true);
    subject_translate(about);
}

program_setting subject_setting(subject *about, const program *code) {
    const axes grid = about->launch.grid, block = about->launch.block;
    const uint64_t head[INPUT_ARGUMENTS] = {
        grid.x, grid.y, grid.z, block.x, block.y, block.z, about->shared_bytes};
    uint64_t *inputs = ARENA_NEW(&about->memory, uint64_t, INPUT_ARGUMENTS + about->numbers.count);
    for (uint32_t i = 0; i < INPUT_ARGUMENTS + about->numbers.count; i++)
        inputs[i] = i < INPUT_ARGUMENTS ? head[i] : about->numbers.items[i - INPUT_ARGUMENTS];
    visit_buffer *buffers = ARENA_NEW(&about->memory, visit_buffer, code->buffers.count);
    for (uint32_t i = 0; i < code->buffers.count; i++) {
        const program_buffer *memory = &code->buffers.items[i];
        buffers[i] =
            i < about->buffers.count ? about->buffers.items[i].memory
            : memory->constants
                ? (visit_buffer){memory->bytes, memory->constants->initial, memory->constants->initial_bytes}
                : (visit_buffer){.bytes = memory->is_dynamic ? about->shared_bytes : memory->bytes};
    }
    return (program_setting){about->launch, inputs, buffers, limit_of(LIMIT_STEPS)};
}

void subject_free(subject *about) {
    if (about->gpu)
        about->gpu->requests--;
    cache_release((cache_entry *)about->translated[PLAIN]);
    cache_release((cache_entry *)about->translated[OPTIMISED]);
    cache_release((cache_entry *)about->loaded);
    arena_free(&about->memory);
}
