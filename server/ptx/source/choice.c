#include "ptx/source/choice.h"

#include "ptx/source/advice.h"
#include "ptx/source/names.h"
#include "ptx/source/spelling.h"

#include <inttypes.h>
#include <string.h>

enum { MOST_EXAMPLE_ARGUMENTS = 12, MOST_LISTED = 12 };

static const char thread_words[] = "threadIdx blockIdx";

static bool holds_between(const code_text *text, uint32_t first, uint32_t end, const char *spellings) {
    for (uint32_t at = first; at < end; at++)
        if (code_token_among(text, &text->code.at[at], spellings))
            return true;
    return false;
}

static bool holds(const code_text *text, const char *spellings) {
    return holds_between(text, 0, text->code.count, spellings);
}

static void add_tokens(const code_text *text, const code_token *first, const code_token *last, problem *fault) {
    uint32_t length = last->start + last->length - first->start;
    for (uint32_t i = 0; i < MIN(length, CODE_LONGEST_QUOTE); i++) {
        const char *at = text->text.data + first->start + i;
        if (!strchr(" \t\n", *at) || !strchr(" \t\n", at[-1]))
            problem_add(fault, "%c", strchr("\t\n", *at) ? ' ' : *at);
    }
    if (length > CODE_LONGEST_QUOTE)
        problem_add(fault, "...");
}

static bool is_named(const code_unit *unit, const declaration *declared) {
    const code_token *name = &unit->body.code.at[declared->name];
    return !declared->is_macro && declared->name < declared->end &&
           code_text_word(&unit->tail, unit->body.text.data + name->start, name->length);
}

// Gives the template that `kernel` names, or else the first, or NULL.
static const declaration *find_template(const code_unit *unit) {
    const declaration *found = NULL;
    for (const declaration *at = unit->outline.at; at < unit->outline.at + unit->outline.count; at++)
        if (at->kind == DECLARED_KERNEL && at->is_template &&
            (!found || (is_named(unit, at) && !is_named(unit, found))))
            found = at;
    return found;
}

static void add_example(const code_text *text, const declaration *kernel, problem *fault) {
    const code_token *name = &text->code.at[kernel->name], *open = &text->code.at[kernel->first];
    while (open < name && !code_token_is(text, open, "<"))
        open++;
    const char *values[MOST_EXAMPLE_ARGUMENTS];
    size_t count = 0;
    const code_token *token = open;
    for (int depth = 0; token < name; token = &text->code.at[token->partner + 1]) {
        depth += code_token_is(text, token, "<") - code_token_is(text, token, ">");
        if (!depth)
            break;
        if (depth > 1 || !code_token_among(text, token, "< ,") || !token[1].word)
            continue;
        if (count == COUNT_OF(values))
            return;
        const code_token *kind = token + 1 + code_token_is(text, token + 1, "const");
        values[count++] = code_token_among(text, kind, "typename class") ? "float"
                          : code_token_is(text, kind, "bool")            ? "true"
                                                                         : "32";
    }
    if (!count || token >= name)
        return;
    problem_add(fault, " For ");
    add_tokens(text, open, token, fault);
    problem_add(fault, " that could be ");
    add_tokens(text, name, name, fault);
    for (size_t i = 0; i < count; i++)
        problem_add(fault, "%s%s", i ? ", " : "<", values[i]);
    problem_add(fault, ">.");
}

static void add_kernels(const code_unit *unit, const char *ptx, problem *fault) {
    compiler_kernels kernels = {0};
    problem unheard;
    uint32_t count = compiler_names_read(unit, ptx, &kernels, &unheard) ? kernels.all.count : 0, listed = 0;
    bool has_dots = false;
    for (size_t length = 0; listed < MIN(count, MOST_LISTED) && length < LOG_LONGEST_QUOTE; listed++) {
        const char *name = kernels.all.items[listed].name;
        problem_add(fault, "%s%.*s", listed ? ", " : " The source has ", LOG_LONGEST_QUOTE, name);
        length += strlen(name);
        has_dots |= !kernels.all.items[listed].symbol && strstr(name, "<...>");
    }
    if (count)
        problem_add(fault, listed < count ? " and more." : ".");
    if (has_dots) {
        problem_add(fault, " Write a template's arguments in place of the dots.");
        add_example(&unit->body, find_template(unit), fault);
    }
    arena_free(&kernels.memory);
}

// Gives the first function without __global__ that `kernel` names, or with no `kernel` that seems meant for
// threads, or NULL.
static const declaration *find_unmarked(const code_unit *unit) {
    const code_text *text = &unit->body;
    const declaration *found = NULL;
    for (const declaration *at = unit->outline.at; at < unit->outline.at + unit->outline.count; at++) {
        if (at->kind == DECLARED_KERNEL && is_named(unit, at))
            return NULL;
        bool is_function = (at->kind == DECLARED_FUNCTION || at->kind == DECLARED_DEVICE) &&
                           at->name < at->end && code_token_is(text, &text->code.at[at->name + 1], "(") &&
                           holds_between(text, at->first, at->name, "void") &&
                           !holds_between(text, at->first, at->name, "__global__ __kernel");
        if (!found && is_function &&
            (unit->name.length ? is_named(unit, at) : holds_between(text, at->name, at->end, thread_words)))
            found = at;
    }
    return found;
}

static bool explain_unmarked(const code_text *text, const declaration *function, problem *fault) {
    const code_token *name = &text->code.at[function->name], *wrong = name;
    for (const code_token *token = &text->code.at[function->first]; token < name; token++) {
        const char *meant = code_spelling_guess(text, token);
        if (code_token_among(text, token, "__device__ __host__") || (meant && strcmp(meant, "__global__") == 0))
            wrong = token;
    }
    problem_at(fault, PROBLEM_COMPILE_ERROR, "/source", "The function ");
    fault->place = code_text_place(text, wrong->start);
    add_tokens(text, name, name, fault);
    problem_add(fault,
                " at line %" PRIu64 " is no kernel. Write __global__, with two underscores at each end, %s",
                fault->place.line, wrong != name ? "in place of " : "before its `void`");
    if (wrong != name)
        add_tokens(text, wrong, wrong, fault);
    problem_add(fault, ".");
    return false;
}

static bool explain_absence(const code_text *text, problem *fault) {
    const char *advice = "It needs the definition of a __global__ function.";
    if (compiler_find_quoted_code(text))
        advice = COMPILER_QUOTED_ADVICE;
    else if (holds(text, "__global__"))
        advice = "A __global__ function needs a body, and must stand outside every other function and every "
                 "#if that is false. Check the braces before it.";
    else if (holds(text, "entry") && code_token_is(text, text->code.at, "."))
        advice = "PTX belongs in `ptx`.";
    else if (holds(text, "__kernel get_global_id"))
        advice = "It looks like OpenCL. Rewrite it as a __global__ function in CUDA C++.";
    else if (holds(text, "def"))
        advice =
            "It looks like Python. Rewrite it as a __global__ function in CUDA C++, or send its PTX in `ptx`.";
    else if (holds(text, thread_words))
        advice = "Put the statements in a __global__ function, or send them as a formula's `code` and `index`.";
    return problem_at(fault, PROBLEM_COMPILE_ERROR, "/source", "The source has no kernel. %s", advice);
}

bool compiler_explain_name(const code_unit *unit, log_span words, problem *fault) {
    const declaration *unmarked = find_unmarked(unit);
    if (unmarked) {
        explain_unmarked(&unit->body, unmarked, fault);
        add_kernels(unit, NULL, fault);
        return false;
    }
    if (!code_text_word(&unit->body, "__global__", strlen("__global__")))
        return explain_absence(&unit->body, fault);
    problem_at(fault, PROBLEM_COMPILE_ERROR, "/kernel", "`kernel` does not name one __global__ function: ");
    log_span_quote(fault, words);
    if (log_span_holds(words, "overloaded")) {
        problem_add(fault, " Leave out `kernel` to have their symbols listed, and give one of those.");
    } else if (!compiler_advise_on_character(&(unit_place){.text = &unit->tail}, fault)) {
        if (holds(&unit->tail, "<<< ( void"))
            problem_add(fault, " Give only its name. The launch goes in `grid`, `block` and `args`.");
        add_kernels(unit, NULL, fault);
    }
    return false;
}

bool compiler_ask_for_kernel(const code_unit *unit, const char *ptx, problem *fault) {
    if (!compiler_log_next_entry(&(const char *){ptx}, &(log_span){0}) && !find_template(unit)) {
        const declaration *unmarked = find_unmarked(unit);
        return unmarked ? explain_unmarked(&unit->body, unmarked, fault) : explain_absence(&unit->body, fault);
    }
    problem_at(fault, PROBLEM_COMPILE_ERROR, "/kernel",
               unit->name.length ? "No kernel has the symbol in `kernel`."
                                 : "Say in `kernel` which kernel to use.");
    add_kernels(unit, ptx, fault);
    return false;
}
