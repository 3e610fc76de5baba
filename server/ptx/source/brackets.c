#include "ptx/source/brackets.h"

enum { DEEPEST_CONDITION = 64 };

typedef struct {
    uint32_t open; // the innermost open bracket at the #if, or once it is set aside, at the #else
    bool is_set_aside;
} condition;

// While a bracket is open, its partner is the open bracket around it.
typedef struct {
    code_text *text;
    uint32_t open, none;
    condition conditions[DEEPEST_CONDITION];
    uint32_t depth;
} pairer;

static void close_bracket(pairer *work, uint32_t partner) {
    code_token *bracket = &work->text->code.at[work->open];
    work->open = bracket->partner;
    bracket->partner = partner;
}

static void read_directive(pairer *work, const code_token *name) {
    if (code_token_among(work->text, name, "if ifdef ifndef") && work->depth++ < DEEPEST_CONDITION)
        work->conditions[work->depth - 1] = (condition){.open = work->open};
    bool ends = code_token_is(work->text, name, "endif");
    if (!work->depth || (!ends && !code_token_among(work->text, name, "else elif")))
        return;
    condition *around = work->depth <= DEEPEST_CONDITION ? &work->conditions[work->depth - 1] : NULL;
    work->depth -= ends;
    if (around && around->is_set_aside) {
        while (work->open != work->none)
            close_bracket(work, work->open);
        work->open = ends ? around->open : work->none;
    } else if (around && !ends && around->open != work->open) {
        *around = (condition){work->open, true};
        work->open = work->none;
    }
}

void code_brackets_pair(code_text *text) {
    code_token *tokens = text->code.at;
    const code_token *directive = text->directives.at;
    pairer work = {text, text->code.count, .none = text->code.count};
    for (uint32_t i = 0; i <= work.none; i++) {
        for (; directive->start < tokens[i].start; directive++)
            if (directive->begins_directive)
                read_directive(&work, directive + 1);
        char c = text->text.data[tokens[i].start];
        if (c == '(' || c == '[' || c == '{') {
            tokens[i].partner = work.open;
            work.open = i;
        } else if ((c == ')' || c == ']' || c == '}') && work.open != work.none) {
            close_bracket(&work, i);
        }
    }
    for (;; work.depth--) {
        while (work.open != work.none)
            close_bracket(&work, work.none);
        if (!work.depth)
            return;
        if (work.depth <= DEEPEST_CONDITION && work.conditions[work.depth - 1].is_set_aside) // it has no #endif
            work.open = work.conditions[work.depth - 1].open;
    }
}
