#include "ptx/source/names.h"

#include "ptx/mangling.h"
#include "ptx/source/log.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    mangled_function parts;
    const char *symbol; // NULL for one of the outline's
    uint32_t place;     // in the result
} candidate;

typedef struct {
    const code_unit *unit;
    const char *ptx;
    compiler_kernels *result;
    LIST(candidate) candidates;
} namer;

static void add(namer *job, mangled_function parts, const char *symbol) {
    arena *memory = &job->result->memory;
    const code_unit *unit = job->unit;
    uint32_t word = code_text_word(&unit->body, parts.name, strlen(parts.name));
    const char *scope = symbol && code_outline_only_kernel(&unit->outline, word) ? "" : parts.scope;
    compiler_kernel named = {
        parts.arguments ? arena_print(memory, "%s%s%s", scope, parts.name, parts.arguments) : symbol, symbol};
    uint32_t place = LIST_ADD(memory, job->result->all, named);
    LIST_ADD(memory, job->candidates, (candidate){parts, symbol, place});
}

static void add_declared(namer *job, const declaration *kernel) {
    arena *memory = &job->result->memory;
    const code_text *text = &job->unit->body;
    const code_token *name = &text->code.at[kernel->name];
    char scope[OUTLINE_SCOPE_BYTES];
    code_outline_write_scope(&job->unit->outline, text, kernel->scope, scope);
    add(job,
        (mangled_function){arena_text(memory, scope, strlen(scope)),
                           arena_text(memory, text->text.data + name->start, name->length),
                           kernel->is_template ? "<...>" : ""},
        NULL);
}

static int compare_functions(const candidate *a, const candidate *b) {
    int order = strcmp(a->parts.name, b->parts.name);
    return order ? order : strcmp(a->parts.scope, b->parts.scope);
}

// Within one function's candidates the PTX's come first, and among those the overloads stand together.
static int compare_candidates(const void *first, const void *second) {
    const candidate *a = first, *b = second;
    int order = compare_functions(a, b);
    if (!order)
        order = !a->symbol - !b->symbol;
    if (!order)
        order = strcmp(a->parts.arguments ?: "", b->parts.arguments ?: "");
    return order ? order : (a->place > b->place) - (a->place < b->place);
}

// Overloads go by their symbols, and a declaration adds nothing to a function that is listed already.
static void settle_repeats(namer *job) {
    compiler_kernel *all = job->result->all.items;
    if (!job->candidates.count)
        return;
    qsort(job->candidates.items, job->candidates.count, sizeof(candidate), compare_candidates);
    for (const candidate *at = job->candidates.items + 1; at < job->candidates.items + job->candidates.count;
         at++) {
        if (compare_functions(at - 1, at) != 0)
            continue;
        if (!at->symbol) {
            all[at->place].name = NULL;
        } else if (at->parts.arguments && at[-1].parts.arguments &&
                   strcmp(at->parts.arguments, at[-1].parts.arguments) == 0) {
            all[at[-1].place].name = at[-1].symbol;
            all[at->place].name = at->symbol;
        }
    }
    uint32_t count = 0;
    LIST_EACH(kernel, job->result->all)
    if (kernel->name)
        all[count++] = *kernel;
    job->result->all.count = count;
}

static void read_names(void *context) {
    namer *job = context;
    arena *memory = &job->result->memory;
    const char *ptx = job->ptx;
    for (log_span entry; ptx && compiler_log_next_entry(&ptx, &entry);) {
        const char *symbol = arena_text(memory, entry.start, (size_t)entry.length);
        add(job, mangling_read_function(memory, symbol), symbol);
    }
    const code_outline *outline = &job->unit->outline;
    for (const declaration *at = outline->at; at < outline->at + outline->count; at++)
        if (code_outline_introduces_kernel(&job->unit->body, at) && (at->is_template || !ptx))
            add_declared(job, at);
    settle_repeats(job);
}

bool compiler_names_read(const code_unit *unit, const char *ptx, compiler_kernels *result, problem *fault) {
    return arena_try(&result->memory, read_names, &(namer){unit, ptx, .result = result}, fault);
}
