#include "ptx/source/errors.h"

#include "ptx/source/advice.h"
#include "ptx/source/choice.h"
#include "ptx/source/index.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define NAME_EXPRESSION_FILE "__nv_name_map"

static bool advise_on_header(const diagnostic *error, bool has_toolkit, problem *fault) {
    if (!log_span_holds(error->words, "open source file"))
        return false;
    problem_add(fault,
                " Only standard headers %s Remove the #include, and paste what the kernel needs from it.",
                has_toolkit ? "and the CUDA Toolkit's can be included."
                            : "can be included: the server has not found the CUDA Toolkit's (set CUDA_HOME).");
    return true;
}

// NVRTC does not say which name it means by `name followed by "::"`.
static void add_error(const unit_place *place, const diagnostic *error, problem *fault) {
    const code_token *first = code_text_token(place->text, place->offset), *last = first;
    while (last->word && code_token_is(place->text, last + 1, "::") && last[2].word)
        last += 2;
    if (last == first || !log_span_holds(error->words, "name followed by \"::\"")) {
        log_span_quote(fault, error->words);
        return;
    }
    const char *name = place->text->text.data + first->start;
    problem_add(fault, "\"%.*s\" is undefined, because no namespace or class is named %.*s.",
                (int)MIN(last->start + last->length - first->start, CODE_LONGEST_QUOTE), name,
                (int)MIN(first->length, CODE_LONGEST_QUOTE), name);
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
    if (in_header) {
        log_span_quote(fault, error->words);
        problem_add(fault, " The error is in the header ");
        log_span_quote(fault, error->file);
    } else if (unit->index_line && place.text == &unit->tail && code_index_explain(&unit->tail, fault)) {
        return false;
    } else {
        add_error(&place, error, fault);
    }
    if (advise_on_header(error, has_toolkit, fault))
        return false;
    if (!in_header)
        compiler_advise(unit, &place, error->words, fault);
    else if (!error->source_line)
        problem_add(fault, " Remove the #include that leads there, unless the kernel needs it.");
    return false;
}

static bool explain_parameter(const code_unit *unit, const diagnostic *error, problem *fault) {
    const char *name = unit->parameters[MIN(MAX(error->line, 1), unit->parameter_count) - 1].name;
    char pointer[sizeof fault->pointer];
    snprintf(pointer, sizeof pointer, "/params/%s", name);
    problem_at(fault, PROBLEM_COMPILE_ERROR, pointer, "A parameter cannot be named %.*s: ", CODE_LONGEST_QUOTE,
               name);
    log_span_quote(fault, error->words);
    return false;
}

static diagnostic next_error(const char **log) {
    diagnostic error = {0};
    while (!error.is_error && compiler_log_next(log, &error))
        continue;
    return error;
}

// An error in the source can hide the kernel, and the log may then begin with the errors about its name.
static diagnostic first_error(const char **log) {
    diagnostic first = next_error(log), error = first;
    while (error.is_error && log_span_is(error.file, NAME_EXPRESSION_FILE))
        error = next_error(log);
    return error.is_error && error.file.length ? error : first;
}

static bool takes_function_for_variable(const diagnostic *error) {
    return log_span_holds(error->words, "does not apply here") ||
           log_span_holds(error->words, "incomplete type \"void\"");
}

static const declaration *declaration_of(const code_unit *unit, const diagnostic *error) {
    if (!error->is_error || !log_span_is(error->file, COMPILER_SOURCE_NAME))
        return NULL;
    return code_outline_find(&unit->outline, &unit->body,
                             code_unit_place(unit, error->line, error->column).offset);
}

// If `T` is unknown, `void f(T *x)` reads as a variable set to a product. The errors about that variable come
// before the one about `T`.
static diagnostic find_cause(const code_unit *unit, const char *log) {
    diagnostic first = first_error(&log), cause = first;
    while (unit && cause.is_error && takes_function_for_variable(&cause))
        cause = next_error(&log);
    const declaration *around = unit ? declaration_of(unit, &first) : NULL;
    return around && around == declaration_of(unit, &cause) ? cause : first;
}

// The assembler's errors have a form of their own. Without one, the log's first
// line.
static log_span assembler_words(const char *log) {
    static const char mark[] = "error   : ";
    const char *found = strstr(log, mark), *words = found ? found + strlen(mark) : log;
    return (log_span){words, (int)strcspn(words, "\n")};
}

bool compiler_explain_rejection(const code_unit *unit, const compile_job *job, problem *fault) {
    diagnostic error = find_cause(unit, job->log.data);
    if (!unit || !error.is_error) {
        if (unit)
            problem_at(fault, PROBLEM_COMPILE_ERROR, unit->index_line ? "/index" : "/source",
                       "The code does not compile: ");
        else
            problem_set(fault, PROBLEM_COMPILE_ERROR, "The code that gridlens generated does not compile: ");
        log_span_quote(fault, error.is_error ? error.words : assembler_words(job->log.data));
        return false;
    }
    if (log_span_is(error.file, NAME_EXPRESSION_FILE))
        return compiler_explain_name(unit, error.words, fault);
    if (log_span_is(error.file, UNIT_PARAMETERS_NAME) && unit->parameter_count)
        return explain_parameter(unit, &error, fault);
    return explain_in_text(unit, &error, job->has_toolkit, fault);
}
