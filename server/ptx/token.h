// Splits PTX into tokens, and refuses it with a line and a column.
#ifndef GRIDLENS_PTX_TOKEN_H
#define GRIDLENS_PTX_TOKEN_H

#include "base/arena.h"

#include <string.h>

typedef enum {
    TOKEN_END,
    TOKEN_WORD,      // with its dots: ld.shared::cta.u32, %tid.x
    TOKEN_DIRECTIVE, // up to the next dot, since .reg.b32 is two
    TOKEN_NUMBER,
    TOKEN_STRING, // with its quotes
    TOKEN_MARK    // punctuation, an operator, or a byte that PTX has no use for
} ptx_token_kind;

typedef struct {
    ptx_token_kind kind;
    const char *text;
    uint32_t length, line;
    const char *place; // for messages: the same as `text`, unless the token was made from a shorthand
} ptx_token;

// The text is shorter than 4 GiB and outlives its tokens. Refusals leave through `memory`.
typedef struct {
    const char *start, *next, *end;
    uint32_t line;
    ptx_token token; // the one that has not been taken yet
    arena *memory;
} ptx_lexer;

// Gives the current token, and finds the next.
ptx_token token_take(ptx_lexer *lexer);

static inline bool token_is(const ptx_token *token, const char *text) {
    return token->length == strlen(text) && memcmp(token->text, text, strlen(text)) == 0;
}

static inline bool token_accept(ptx_lexer *lexer, const char *text) {
    if (!token_is(&lexer->token, text))
        return false;
    token_take(lexer);
    return true;
}

static inline bool token_is_digit(char letter) {
    return letter >= '0' && letter <= '9';
}

void token_expect(ptx_lexer *lexer, const char *text);
ptx_token token_expect_kind(ptx_lexer *lexer, ptx_token_kind kind, const char *wanted);

void token_skip_statement(ptx_lexer *lexer);   // through its semicolon
void token_skip_parentheses(ptx_lexer *lexer); // from the opening one through its partner

// The start of a token in quotes and in ASCII, for a message.
const char *token_quote(ptx_lexer *lexer, const ptx_token *token);

_Noreturn PRINTF_LIKE(3) void token_refuse(ptx_lexer *lexer, const char *at, const char *format, ...);
_Noreturn void token_unexpected(ptx_lexer *lexer, const char *wanted);

#endif
