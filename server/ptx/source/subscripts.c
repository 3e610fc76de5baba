#include "ptx/source/subscripts.h"

#include "ptx/source/log.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { POINTER_OUTSIDE_OBJECT = 170, SUBSCRIPT_OUT_OF_RANGE = 175, MOST_WARNINGS = 1024 };

// Takes a number, with or without a minus sign, that `closing` follows.
static void read_index(const code_text *text, const code_token *token, const char *closing,
                       compiler_subscript *found) {
    bool is_negative = code_token_is(text, token, "-");
    token += is_negative;
    if (token->kind != CODE_NUMBER || !code_token_is(text, token + 1, closing))
        return;
    const char *start = text->text.data + token->start;
    char *end;
    long long value = strtoll(start, &end, 0);
    found->has_index = end + strspn(end, is_negative ? "lL" : "uUlL") == start + token->length;
    found->index = !found->has_index ? 0 : is_negative ? -value : value;
}

static void read_name(const code_text *text, const code_token *name, compiler_subscript *found) {
    if (name->length < sizeof found->array)
        memcpy(found->array, text->text.data + name->start, name->length);
}

// The warning points at the start of `a[4]`, `s.a[4]` or `t[1][3]`, at the bracket, or at a macro that holds
// one.
static void read_subscript(const code_text *text, const code_token *name, compiler_subscript *found) {
    name -= name > text->code.at && code_token_is(text, name, "[");
    bool is_member = name > text->code.at && code_token_among(text, name - 1, ". ->");
    if (!name->word || is_member || !code_token_is(text, name + 1, "["))
        return;
    const code_token *closing = &text->code.at[name[1].partner];
    if (closing->kind == CODE_END || code_token_among(text, closing + 1, ". ->"))
        return; // the subscript at fault may be a member's
    read_name(text, name, found);
    found->is_address |= name - text->code.at >= 2 && code_token_is(text, name - 1, "&") &&
                         code_token_among(text, name - 2, "= ( ,");
    if (!code_token_is(text, closing + 1, "["))
        read_index(text, name + 2, "]", found);
}

// The warning points at the sign in `a + 6`, or at some part of `&a[6]`.
static void read_pointer(const code_text *text, const code_token *token, compiler_subscript *found) {
    found->is_address = true;
    if (token == text->code.at || !code_token_among(text, token, "+ -")) {
        read_subscript(text, token + code_token_is(text, token, "&"), found);
        return;
    }
    const code_token *name = token - 1;
    if (!name->word || name - text->code.at < 2 || code_token_among(text, name - 1, ". -> + -"))
        return;
    read_name(text, name, found);
    if (code_token_is(text, name - 1, "(") && code_token_is(text, name - 2, "*")) {
        found->is_address = false;
        read_index(text, token + code_token_is(text, token, "+"), ")", found);
    }
}

static void add(compiled_code *result, const compiler_subscript *found) {
    for (const compiler_subscript *old = result->subscripts; old < result->subscripts + result->subscript_count;
         old++)
        if (old->line == found->line && strcmp(old->array, found->array) == 0 &&
            old->has_index == found->has_index && old->index == found->index &&
            old->is_address == found->is_address)
            return;
    if (result->subscript_count < COMPILER_MOST_SUBSCRIPTS)
        result->subscripts[result->subscript_count++] = *found;
    else
        result->has_more_subscripts = true;
}

void compiler_subscripts_read(const code_unit *unit, const char *log, compiled_code *result) {
    diagnostic warning;
    for (int count = 0; !result->has_more_subscripts && compiler_log_next(&log, &warning);) {
        if ((warning.number != SUBSCRIPT_OUT_OF_RANGE && warning.number != POINTER_OUTSIDE_OBJECT) ||
            !log_span_is(warning.file, COMPILER_SOURCE_NAME))
            continue;
        result->has_more_subscripts = ++count == MOST_WARNINGS;
        unit_place place = code_unit_place(unit, warning.line, warning.column);
        const code_token *token = code_text_token(place.text, place.offset);
        compiler_subscript found = {.line = (uint32_t)warning.line};
        if (warning.number == SUBSCRIPT_OUT_OF_RANGE)
            read_subscript(place.text, token, &found);
        else
            read_pointer(place.text, token, &found);
        add(result, &found);
    }
}
