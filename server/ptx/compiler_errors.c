#include "ptx/compiler_errors.h"

#include "ptx/compiler_log.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_WORDS = 400 };

#define NAME_EXPRESSION_FILE "__nv_name_map"

static void add_words(problem *fault, log_span words) {
    problem_add(fault, "%.*s%s", MIN(words.length, LONGEST_WORDS), words.start,
                words.length > LONGEST_WORDS ? "..." : ".");
}

// Gives the first character outside ASCII on the offset's line, comments and strings aside, or NULL.
static const char *find_odd_character(const code_text *text, size_t offset) {
    const char *data = text->text.data, *before = memrchr(data, '\n', offset);
    size_t first = before ? (size_t)(before - data) : 0, end = offset + strcspn(data + offset, "\n");
    code_tokens lists[] = {text->code, text->directives};
    for (size_t list = 0; list < COUNT_OF(lists); list++)
        for (const code_token *token = lists[list].at; token->start < end; token++)
            for (uint32_t i = 0; token->start >= first && token->kind != CODE_STRING && i < token->length; i++)
                if ((unsigned char)data[token->start + i] >= 0xC0)
                    return data + token->start + i;
    return NULL;
}

static bool advise_on_character(const unit_place *place, problem *fault) {
    const char *odd = find_odd_character(place->text, place->offset);
    if (!odd)
        return false;
    int length = 1;
    while (length < 4 && ((unsigned char)odd[length] & 0xC0) == 0x80)
        length++;
    bool is_quote = length == 3 && memmem("\u2018\u2019\u201C\u201D\u201E", 15, odd, 3);
    problem_add(fault, " The line holds %.*s, which is %s. Retype it%s.", length, odd,
                is_quote ? "a typographic quote" : "not ASCII",
                is_quote ? " as \" or '" : " in plain characters");
    return true;
}

static bool advise_on_fences(const unit_place *place, problem *fault) {
    const uint32_t *fences = place->text->fences;
    if (!fences[1] || (fences[0] <= place->offset && place->offset < fences[1]))
        return false;
    problem_add(fault, " Remove the text outside the Markdown fences.");
    return true;
}

static bool advise_on_header(const diagnostic *error, bool has_toolkit, problem *fault) {
    if (!log_span_holds(error->words, "open source file"))
        return false;
    problem_add(fault,
                " Only standard headers %s Remove the #include, and paste what the kernel needs from it.",
                has_toolkit ? "and the CUDA Toolkit's can be included."
                            : "can be included: the server has not found the CUDA Toolkit's (set CUDA_HOME).");
    return true;
}

static void advise_on_source(const code_unit *unit, const diagnostic *error, size_t offset, problem *fault) {
    const declaration *around = code_outline_find(&unit->outline, &unit->body, offset);
    if (around && (around->kind == DECLARED_FUNCTION || around->kind == DECLARED_OTHER))
        problem_add(fault, " If this is host code, remove it: only kernels and what they use are needed.");
    else if (log_span_holds(error->words, "namespace \"std\" has no member"))
        problem_add(fault, " Device code has only part of std. Try cuda::std, from <cuda/std/...>.");
}

static void advise_on_formula(const unit_place *place, const diagnostic *error, problem *fault) {
    if (code_text_word(place->text, "__global__", strlen("__global__")))
        problem_add(fault, " A whole kernel belongs in `source`.");
    else if (code_text_word(place->text, "__device__", strlen("__device__")))
        problem_add(fault, " A formula cannot define functions. Use a lambda or a macro.");
    else if (log_span_holds(error->words, "is undefined"))
        problem_add(fault, " Declare it in `code`, or give it in `params`.");
}

static bool explain_in_text(const code_unit *unit, const diagnostic *error, bool has_toolkit, problem *fault) {
    bool in_header = error->file.length && !log_span_is(error->file, COMPILER_SOURCE_NAME);
    unit_place place = in_header ? code_unit_place(unit, error->source_line, 1)
                                 : code_unit_place(unit, error->line, error->column);
    problem_at(fault, PROBLEM_COMPILE_ERROR, place.pointer, "The %s does not compile", place.pointer + 1);
    if (!in_header || error->source_line) {
        fault->place = code_text_place(place.text, place.offset);
        problem_add(fault, " at line %" PRIu64, fault->place.line);
    }
    if (log_span_holds(error->words, UNIT_FORMULA_BUFFER)) {
        problem_add(fault, ": it closes more braces than it opens.");
        return false;
    }
    problem_add(fault, ": ");
    add_words(fault, error->words);
    if (in_header) {
        problem_add(fault, " The error is in the header ");
        add_words(fault, error->file);
    }
    if (advise_on_header(error, has_toolkit, fault) ||
        (!in_header && (advise_on_fences(&place, fault) || advise_on_character(&place, fault))))
        return false;
    if (in_header && !error->source_line)
        problem_add(fault, " Remove the #include that leads there, unless the kernel needs it.");
    else if (!in_header && unit->index_line)
        advise_on_formula(&place, error, fault);
    else if (!in_header)
        advise_on_source(unit, error, place.offset, fault);
    return false;
}

// The symbol of `f(int *)` is _Z1fPi.
static void list_entries(const char *ptx, buffer *list) {
    for (log_span entry; list->length <= LONGEST_WORDS && compiler_log_next_entry(&ptx, &entry);) {
        char *name = NULL;
        long length = strncmp(entry.start, "_Z", 2) == 0 ? strtol(entry.start + 2, &name, 10) : 0;
        if (length > 0 && length <= entry.start + entry.length - name)
            entry = (log_span){name, (int)length};
        buffer_print(list, "%s%.*s", list->length ? ", " : "", entry.length, entry.start);
    }
}

// The PTX has the kernels that macros make, and the outline has the templates.
static void add_kernels(const code_unit *unit, const char *ptx, problem *fault) {
    buffer list = {0};
    if (!code_outline_list_kernels(&unit->outline, &unit->body, &list))
        list_entries(ptx, &list);
    if (list.length && !list.failed) {
        problem_add(fault, " The source has ");
        add_words(fault, (log_span){list.data, (int)MIN(list.length, LONGEST_WORDS + 1)});
        if (strchr(list.data, '<'))
            problem_add(fault, " Write a template's arguments in place of the dots.");
    }
    buffer_free(&list);
}

static bool explain_name(const code_unit *unit, const diagnostic *error, problem *fault) {
    problem_at(fault, PROBLEM_COMPILE_ERROR, "/kernel", "`kernel` does not name one __global__ function: ");
    add_words(fault, error->words);
    if (log_span_holds(error->words, "overloaded"))
        problem_add(fault, " Rename or remove the other kernels of that name.");
    else if (!advise_on_character(&(unit_place){.text = &unit->tail}, fault))
        add_kernels(unit, "", fault);
    return false;
}

static bool explain_parameter(const code_unit *unit, const diagnostic *error, problem *fault) {
    const char *name = unit->parameters[MIN(MAX(error->line, 1), unit->parameter_count) - 1].name;
    char pointer[sizeof fault->pointer];
    snprintf(pointer, sizeof pointer, "/params/%s", name);
    problem_at(fault, PROBLEM_COMPILE_ERROR, pointer, "A parameter cannot be named %.*s: ", CODE_LONGEST_QUOTE,
               name);
    add_words(fault, error->words);
    return false;
}

bool compiler_explain_rejection(const code_unit *unit, const compile_job *job, problem *fault) {
    const char *log = job->log.data;
    diagnostic error = {0};
    while (!error.is_error && compiler_log_next(&log, &error))
        continue;
    if (!unit || !error.is_error) {
        if (unit)
            problem_at(fault, PROBLEM_COMPILE_ERROR, unit->index_line ? "/index" : "/source",
                       "The code does not compile: ");
        else
            problem_set(fault, PROBLEM_COMPILE_ERROR, "The code that gridlens generated does not compile: ");
        add_words(fault,
                  error.is_error ? error.words : (log_span){job->log.data, (int)strcspn(job->log.data, "\n")});
        return false;
    }
    if (log_span_is(error.file, NAME_EXPRESSION_FILE))
        return explain_name(unit, &error, fault);
    if (log_span_is(error.file, UNIT_PARAMETERS_NAME) && unit->parameter_count)
        return explain_parameter(unit, &error, fault);
    return explain_in_text(unit, &error, job->has_toolkit, fault);
}

bool compiler_ask_for_kernel(const code_unit *unit, const char *ptx, problem *fault) {
    bool has_kernel = compiler_log_next_entry(&(const char *){ptx}, &(log_span){0});
    for (uint32_t i = 0; i < unit->outline.count; i++)
        has_kernel |= unit->outline.at[i].kind == DECLARED_KERNEL && unit->outline.at[i].is_template;
    if (!has_kernel)
        return problem_at(fault, PROBLEM_COMPILE_ERROR, "/source",
                          "The source has no kernel. It needs the definition of a __global__ function.");
    problem_at(fault, PROBLEM_COMPILE_ERROR, "/kernel", "Say in `kernel` which kernel to use.");
    add_kernels(unit, ptx, fault);
    return false;
}
