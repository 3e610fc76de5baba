#include "ptx/source/unit.h"

#include "ptx/source/index.h"
#include "ptx/source/libraries.h"
#include "ptx/source/prelude.h"
#include "ptx/source/prune.h"

#include <string.h>

#define FIRST_LINE "#line 1 \"" COMPILER_SOURCE_NAME "\"\n"
#define BEFORE_STORE UNIT_FORMULA_BUFFER "[("

static bool read_fields(code_unit *unit, const char *body, const char *tail, problem *fault) {
    if (!code_text_read(&unit->body, body ? body : "", fault) ||
        !code_text_read(&unit->tail, tail ? tail : "", fault))
        return false;
    code_prune_directives(&unit->body);
    code_prune_directives(&unit->tail);
    return true;
}

static void write_prelude(code_unit *unit) {
    code_prelude_write((const code_text *[]){&unit->body, &unit->tail}, 2, &unit->text);
}

// Gives the number of lines.
static uint64_t write_body(code_unit *unit) {
    const buffer *body = &unit->body.text;
    bool is_open = body->length && body->data[body->length - 1] != '\n';
    buffer_add_string(&unit->text, FIRST_LINE);
    size_t start = unit->text.length;
    code_text_render(&unit->body, body->length, &unit->text);
    for (const code_token *token = unit->body.directives.at; token->kind != CODE_END; token++)
        if (!unit->text.failed && !token->blank && code_token_is(&unit->body, token, "__NVCC__"))
            memcpy(unit->text.data + start + token->start, "__nvcc__", token->length);
    buffer_add_string(&unit->text, is_open ? "\n" : "");
    return code_text_place(&unit->body, body->length).line - 1 + is_open;
}

// The store shares the index's line. A declaration stays as it is, so that its type applies.
static void write_index(code_unit *unit, const code_token *last) {
    const code_token *name = code_index_declared_name(&unit->tail);
    unit->before_index = name ? "{" : BEFORE_STORE;
    buffer_add_string(&unit->text, unit->before_index);
    code_text_render(&unit->tail, last->start + last->length, &unit->text);
    if (name)
        buffer_print(&unit->text, "; " BEFORE_STORE "%.*s", (int)name->length,
                     unit->tail.text.data + name->start);
    buffer_add_string(&unit->text, name ? ")] = 0; } }\n" : ")] = 0; }\n");
}

bool code_unit_of_formula(code_unit *unit, const char *code, const char *index,
                          const compiler_parameter *parameters, size_t count, problem *fault) {
    if (!read_fields(unit, code, index, fault))
        return false;
    code_tokens *tokens = &unit->tail.code;
    uint32_t end = tokens->count;
    while (end && code_token_is(&unit->tail, &tokens->at[end - 1], ";"))
        tokens->at[--end].blank = true;
    if (!end)
        return problem_at(
            fault, PROBLEM_COMPILE_ERROR, "/index",
            "The index is empty. Give an expression such as blockIdx.x * blockDim.x + threadIdx.x.");
    if (!code_index_check(&unit->tail, &unit->body, parameters, count, fault))
        return false;
    code_libraries_drop_includes(&unit->body, true);
    unit->parameters = parameters;
    unit->parameter_count = count;
    write_prelude(unit);
    buffer_add_string(&unit->text,
                      "extern \"C\" __global__ void " UNIT_FORMULA_SYMBOL "(char *" UNIT_FORMULA_BUFFER "\n"
                      "#line 1 \"" UNIT_PARAMETERS_NAME "\"\n");
    for (size_t i = 0; i < count; i++)
        buffer_print(&unit->text, ", %s %s\n", parameters[i].is_wide ? "long long" : "int", parameters[i].name);
    buffer_add_string(&unit->text, FIRST_LINE ") {\n");
    unit->index_line = write_body(unit) + 1;
    write_index(unit, &tokens->at[end - 1]);
    return !unit->text.failed || problem_no_memory(fault);
}

// The word that `kernel` begins with, as the source numbers it.
static uint32_t first_word(const code_unit *unit) {
    const code_token *first = unit->tail.code.at;
    return code_text_word(&unit->body, unit->tail.text.data + first->start, first->length);
}

static bool names_symbol(const code_unit *unit) {
    return unit->tail.code.count == 1 && !first_word(unit) &&
           strncmp(unit->tail.text.data + unit->tail.code.at->start, "_Z", 2) == 0;
}

static void write_name(code_unit *unit, bool has_expression) {
    const code_token *first = unit->tail.code.at;
    for (const code_token *token = first; token->kind != CODE_END; token++) {
        bool follows_gap = token > first && token[-1].start + token[-1].length < token->start;
        buffer_add_string(&unit->name, follows_gap ? " " : "");
        buffer_add(&unit->name, unit->tail.text.data + token->start, token->length);
    }
    if (!has_expression || unit->name.failed)
        return;
    char scope[OUTLINE_SCOPE_BYTES] = "";
    const declaration *kernel = code_outline_only_kernel(&unit->outline, first_word(unit));
    if (kernel && !code_token_is(&unit->tail, first + 1, "::"))
        code_outline_write_scope(&unit->outline, &unit->body, kernel->scope, scope);
    buffer_print(&unit->expression, "%s%s", scope, unit->name.data);
}

bool code_unit_of_kernel(code_unit *unit, const char *source, const char *kernel, problem *fault) {
    if (!read_fields(unit, source, kernel, fault) || !code_outline_read(&unit->outline, &unit->body, fault))
        return false;
    bool has_expression = unit->tail.code.count && !names_symbol(unit);
    if (!code_prune(&unit->body, &unit->outline, has_expression ? &unit->tail : NULL, fault))
        return false;
    write_prelude(unit);
    write_body(unit);
    write_name(unit, has_expression);
    return (!unit->text.failed && !unit->name.failed && !unit->expression.failed) || problem_no_memory(fault);
}

void code_unit_free(code_unit *unit) {
    code_text_free(&unit->body);
    code_text_free(&unit->tail);
    code_outline_free(&unit->outline);
    buffer_free(&unit->text);
    buffer_free(&unit->name);
    buffer_free(&unit->expression);
}

static size_t end_of_code(const code_text *text) {
    if (!text->code.count)
        return 0;
    const code_token *last = &text->code.at[text->code.count - 1];
    return last->start + last->length;
}

unit_place code_unit_place(const code_unit *unit, uint64_t line, uint64_t column) {
    unit_place in_body = {unit->index_line ? "/code" : "/source", &unit->body, end_of_code(&unit->body)};
    if (line && (!unit->index_line || line < unit->index_line)) {
        in_body.offset = code_text_offset(unit->body.text.data, line, MAX(column, 1));
        return in_body;
    }
    uint64_t skipped = line && line == unit->index_line ? strlen(unit->before_index) : 0;
    // The compiler notices that the code is unfinished only when it meets what follows.
    if (!unit->index_line || (unit->body.code.count && (!line || (skipped && column == 1))))
        return in_body;
    size_t offset = code_text_offset(unit->tail.text.data, MAX(line, unit->index_line) - unit->index_line + 1,
                                     MAX(column, skipped + 1) - skipped);
    return (unit_place){"/index", &unit->tail, offset};
}
