#include "ptx/source/index.h"

static const char types[] = "auto bool char const constexpr double float int long short signed size_t static "
                            "uint unsigned volatile int32_t uint32_t int64_t uint64_t";

// Gives the first token outside all brackets that has one of the spellings, or NULL.
static const code_token *find_outermost(const code_text *index, const char *spellings) {
    for (uint32_t at = 0; at < index->code.count; at = index->code.at[at].partner + 1)
        if (!index->code.at[at].blank && code_token_among(index, &index->code.at[at], spellings))
            return &index->code.at[at];
    return NULL;
}

bool code_index_check(const code_text *index, problem *fault) {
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

static bool begins_with_declaration(const code_text *index) {
    const code_token *token = index->code.at;
    if (code_token_among(index, token, types))
        return token[1].word || code_token_among(index, token + 1, "* & [");
    while (token->word && code_token_is(index, token + 1, "::"))
        token += 2;
    return token->word && token[1].word && code_token_among(index, token + 2, "= {");
}

bool code_index_explain(const code_text *index, problem *fault) {
    const code_token *first = index->code.at;
    const char *found = NULL;
    if (find_outermost(index, "__global__ __device__"))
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
