#include "ptx/source/index.h"

#include <string.h>

static const char types[] = "auto bool char const constexpr double float int long short signed size_t static "
                            "uint unsigned volatile int32_t uint32_t int64_t uint64_t";

// Gives the first token outside all brackets that has one of the spellings, or NULL.
static const code_token *find_outermost(const code_text *index, const char *spellings) {
    for (uint32_t at = 0; at < index->code.count; at = index->code.at[at].partner + 1)
        if (!index->code.at[at].blank && code_token_among(index, &index->code.at[at], spellings))
            return &index->code.at[at];
    return NULL;
}

static bool check_commas(const code_text *index, problem *fault) {
    // After "<" a comma may part a template's arguments, and after "?" it is inside the expression.
    const code_token *mark = find_outermost(index, ", < ? = ;");
    if (!mark || !code_token_is(index, mark, ","))
        return true;
    problem_at(fault, PROBLEM_COMPILE_ERROR, "/index",
               "The index is a list, of which C++ would use only the last part. Combine the parts into one "
               "number, such as row * width + column, and move any statements to `code`.");
    fault->place = code_text_place(index, mark->start);
    return false;
}

typedef struct {
    const code_text *index, *code;
    const compiler_parameter *parameters;
    size_t parameter_count;
} formula;

static bool is_operand(const formula *whole, const code_text *comment, const code_token *token) {
    const char *spelling = comment->text.data + token->start;
    for (size_t i = 0; i < whole->parameter_count; i++)
        if (code_token_is(comment, token, whole->parameters[i].name))
            return true;
    return strspn(spelling, "0123456789") == token->length || code_token_is(comment, token, "warpSize") ||
           code_text_word(whole->code, spelling, token->length);
}

// Operands and operators in turn. No divisor begins with 0, as the range in `// 0-31` does.
static bool is_arithmetic(const formula *whole, const code_text *comment) {
    bool wants_operand = true;
    for (const code_token *token = comment->code.at; token->kind != CODE_END; token++) {
        if (code_token_is(comment, token, wants_operand ? "(" : ")"))
            continue;
        if (wants_operand && code_token_among(comment, token, "threadIdx blockIdx blockDim gridDim") &&
            code_token_is(comment, token + 1, ".") && token[2].word)
            token += 2;
        else if (wants_operand ? !is_operand(whole, comment, token)
                               : !code_token_among(comment, token, "+ - * / %"))
            return false;
        wants_operand = !wants_operand;
    }
    return !wants_operand && !code_token_is(comment, comment->code.at, "0");
}

// A semicolon shows that the line is C++.
static bool check_comment(const formula *whole, problem *fault) {
    const code_text *index = whole->index;
    const code_token *last = &index->code.at[index->code.count - 1];
    const char *after = index->text.data + last->start + last->length;
    after += strspn(after, " \t");
    if (last->blank || strncmp(after, "//", 2) != 0)
        return true;
    code_text comment = {0};
    bool ok = code_text_read(&comment, after + 2, fault);
    if (ok && is_arithmetic(whole, &comment)) {
        ok = problem_at(fault, PROBLEM_COMPILE_ERROR, "/index",
                        "In C++, // begins a comment. To divide whole numbers write one /. If it is a comment, "
                        "remove it.");
        fault->place = code_text_place(index, (size_t)(after - index->text.data));
    }
    code_text_free(&comment);
    return ok;
}

bool code_index_check(const code_text *index, const code_text *code, const compiler_parameter *parameters,
                      size_t count, problem *fault) {
    return check_commas(index, fault) && check_comment(&(formula){index, code, parameters, count}, fault);
}

static bool begins_with_declaration(const code_text *index) {
    const code_token *token = index->code.at;
    if (code_token_among(index, token, types))
        return token[1].word || code_token_among(index, token + 1, "* & [");
    while (token->word && code_token_is(index, token + 1, "::"))
        token += 2;
    return token->word && token[1].word && code_token_among(index, token + 2, "= {");
}

const code_token *code_index_declared_name(const code_text *index) {
    const code_token *token = index->code.at;
    while (token->word || code_token_is(index, token, "::"))
        token++;
    bool is_one = begins_with_declaration(index) && code_token_is(index, token, "=") && token[-1].word &&
                  !find_outermost(index, ", ;");
    return is_one ? token - 1 : NULL;
}

bool code_index_explain(const code_text *index, problem *fault) {
    const code_token *first = index->code.at;
    const char *found = NULL;
    if (find_outermost(index, "__global__ __device__") || code_index_declared_name(index))
        return false;
    if (find_outermost(index, ";"))
        found = "several statements";
    else if (begins_with_declaration(index))
        found = "a declaration";
    else if (code_token_among(index, first, "if for while do switch using typedef {"))
        found = "a statement";
    else if (index->directives.count && index->directives.at->start < first->start)
        found = "a directive";
    if (found)
        problem_add(fault,
                    "it holds %s, and must be one expression. Move declarations and statements to `code`, and "
                    "leave the value in `index`, as in \"code\": \"int i = threadIdx.x;\", \"index\": \"i\".",
                    found);
    else if (code_token_is(index, first, "return"))
        problem_add(fault, "it must be one expression. Remove the `return`.");
    else
        return false;
    return true;
}
