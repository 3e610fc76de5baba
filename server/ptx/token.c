#include "ptx/token.h"

#include <stdarg.h>
#include <stdio.h>

static bool is_letter(char letter) {
    return (unsigned)((letter | 0x20) - 'a') < 26 || letter == '_' || letter == '$';
}

static const char *skip_name(const char *at, const char *end) {
    while (at < end && (is_letter(*at) || token_is_digit(*at)))
        at++;
    return at;
}

static const char *skip_word(const char *at, const char *end) {
    for (;;) {
        at = skip_name(at, end);
        size_t joint = end - at > 1 && at[0] == '.' ? 1 : end - at > 2 && at[0] == ':' && at[1] == ':' ? 2 : 0;
        if (!joint || !(is_letter(at[joint]) || token_is_digit(at[joint])))
            return at;
        at += joint;
    }
}

static const char *skip_number(const char *at, const char *end) {
    bool has_base = end - at > 1 && at[0] == '0' && is_letter(at[1]) && (at[1] | 0x20) != 'e';
    at = skip_name(at, end);
    if (has_base)
        return at;
    if (at < end && *at == '.')
        at = skip_name(at + 1, end);
    if (at < end && (at[-1] | 0x20) == 'e' && (*at == '+' || *at == '-'))
        at = skip_name(at + 1, end);
    return at;
}

static const char *skip_string(ptx_lexer *lexer, const char *start) {
    for (const char *at = start + 1; at < lexer->end && *at != '\n'; at++) {
        if (*at == '"')
            return at + 1;
        if (*at == '\\' && lexer->end - at > 1 && at[1] != '\n')
            at++;
    }
    token_refuse(lexer, start, "This string has no closing quote.");
}

static const char *skip_mark(const char *at, const char *end) {
    if (end - at < 2)
        return at + 1;
    bool is_doubled = at[1] == at[0] && (*at == '<' || *at == '>' || *at == '&' || *at == '|' || *at == '=');
    bool is_comparison = at[1] == '=' && (*at == '<' || *at == '>' || *at == '!');
    return at + (is_doubled || is_comparison ? 2 : 1);
}

static const char *skip_block_comment(ptx_lexer *lexer, const char *start) {
    for (const char *at = start + 2; lexer->end - at > 1; at++) {
        if (at[0] == '*' && at[1] == '/')
            return at + 2;
        lexer->line += *at == '\n';
    }
    token_refuse(lexer, start, "This comment has no closing */.");
}

static const char *skip_space(ptx_lexer *lexer) {
    const char *at = lexer->next, *end = lexer->end;
    while (at < end) {
        if (*at == ' ' || (*at >= '\t' && *at <= '\r')) {
            lexer->line += *at++ == '\n';
        } else if (*at == '/' && end - at > 1 && at[1] == '/') {
            const char *newline = memchr(at, '\n', (size_t)(end - at));
            at = newline ? newline : end;
        } else if (*at == '/' && end - at > 1 && at[1] == '*') {
            at = skip_block_comment(lexer, at);
        } else {
            break;
        }
    }
    return at;
}

static ptx_token_kind kind_at(const char *at, const char *end) {
    if (at == end)
        return TOKEN_END;
    bool has_letter_next = end - at > 1 && is_letter(at[1]);
    bool has_digit_next = end - at > 1 && token_is_digit(at[1]);
    if (is_letter(*at) || (*at == '%' && (has_letter_next || has_digit_next)))
        return TOKEN_WORD;
    if (token_is_digit(*at) || (*at == '.' && has_digit_next))
        return TOKEN_NUMBER;
    if (*at == '.' && has_letter_next)
        return TOKEN_DIRECTIVE;
    return *at == '"' ? TOKEN_STRING : TOKEN_MARK;
}

ptx_token token_take(ptx_lexer *lexer) {
    ptx_token taken = lexer->token;
    const char *at = skip_space(lexer), *end = lexer->end;
    ptx_token_kind kind = kind_at(at, end);
    lexer->next = kind == TOKEN_WORD        ? skip_word(at + 1, end)
                  : kind == TOKEN_MARK      ? skip_mark(at, end)
                  : kind == TOKEN_DIRECTIVE ? skip_name(at + 1, end)
                  : kind == TOKEN_NUMBER    ? skip_number(at, end)
                  : kind == TOKEN_STRING    ? skip_string(lexer, at)
                                            : end;
    lexer->token = (ptx_token){kind, at, (uint32_t)(lexer->next - at), lexer->line, at};
    return taken;
}

void token_expect(ptx_lexer *lexer, const char *text) {
    if (!token_accept(lexer, text))
        token_unexpected(lexer, arena_print(lexer->memory, "'%s'", text));
}

ptx_token token_expect_kind(ptx_lexer *lexer, ptx_token_kind kind, const char *wanted) {
    if (lexer->token.kind != kind)
        token_unexpected(lexer, wanted);
    return token_take(lexer);
}

void token_skip_statement(ptx_lexer *lexer) {
    while (lexer->token.kind != TOKEN_END && !token_is(&lexer->token, ";") && !token_is(&lexer->token, "}"))
        token_take(lexer);
    token_expect(lexer, ";");
}

void token_skip_parentheses(ptx_lexer *lexer) {
    token_expect(lexer, "(");
    for (uint32_t depth = 1; depth; token_take(lexer)) {
        if (lexer->token.kind == TOKEN_END || token_is(&lexer->token, ";"))
            token_unexpected(lexer, "')'");
        depth += token_is(&lexer->token, "(");
        depth -= token_is(&lexer->token, ")");
    }
}

const char *token_quote(ptx_lexer *lexer, const ptx_token *token) {
    if (token->kind == TOKEN_END)
        return "the end of the text";
    if (*token->text < ' ' || *token->text > '~')
        return arena_print(lexer->memory, "the byte 0x%02X%s", (unsigned char)*token->text,
                           *token->text & 0x80 ? ", which is not ASCII" : "");
    if (token->kind == TOKEN_STRING)
        return "a string";
    return arena_print(lexer->memory, "'%.*s'", (int)MIN(token->length, 200), token->text);
}

void token_refuse(ptx_lexer *lexer, const char *at, const char *format, ...) {
    problem *fault = lexer->memory->fault;
    *fault = (problem){.code = PROBLEM_COMPILE_ERROR, .place = {(uint64_t)(at - lexer->start), 1, 1}};
    for (const char *letter = lexer->start; letter < at; letter++) {
        fault->place.line += *letter == '\n';
        fault->place.column = *letter == '\n' ? 1 : fault->place.column + ((*letter & 0xC0) != 0x80);
    }
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fault->detail, sizeof fault->detail, format, arguments);
    va_end(arguments);
    arena_refuse(lexer->memory);
}

void token_unexpected(ptx_lexer *lexer, const char *wanted) {
    token_refuse(lexer, lexer->token.text, "PTX needs %s here, not %s.", wanted,
                 token_quote(lexer, &lexer->token));
}
