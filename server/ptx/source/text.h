// Users' C++ as tokens: enough to tell declarations apart and to blank some, without parsing the language.
#ifndef GRIDLENS_PTX_SOURCE_TEXT_H
#define GRIDLENS_PTX_SOURCE_TEXT_H

#include "base/buffer.h"
#include "base/problem.h"

enum { CODE_MOST_TOKENS = 1 << 20, CODE_LONGEST_QUOTE = 80 };

typedef enum { CODE_WORD, CODE_NUMBER, CODE_STRING, CODE_MARK, CODE_END } code_token_kind;

// A mark is one character, or "::", "->" or "<<<".
typedef struct {
    uint32_t start, length;
    uint32_t word;    // the same for words that are spelled the same, and 0 for other tokens
    uint32_t partner; // of an opening bracket: the one that closes it, or the end. Otherwise the token itself
    uint8_t kind;
    bool begins_directive;
    bool blank;    // code_text_render leaves it out
    bool declares; // a name outside every function and class
} code_token;

// Each list is followed by a CODE_END token.
typedef struct {
    code_token *at;
    uint32_t count;
} code_tokens;

// Starts zeroed.
typedef struct {
    buffer text; // with the lines and columns of the original
    code_tokens code, directives;
    uint32_t fences[2];  // where the first of Markdown's fences ends, and the last, or 0
    code_token **words;  // a token for each `word` from 1 on, in the order of their spellings
    uint32_t word_count; // one more than the highest `word`
} code_text;

// Drops what copying adds, as pasted.h has it.
bool code_text_read(code_text *text, const char *original, problem *fault);
void code_text_free(code_text *text);

bool code_token_is(const code_text *text, const code_token *token, const char *spelling);
// `spellings` has a space between each two.
bool code_token_among(const code_text *text, const code_token *token, const char *spellings);

// Gives a spelling's `word`, or 0 if the text does not have it.
uint32_t code_text_word(const code_text *text, const char *spelling, size_t length);

// Gives the first token of the code that starts at or after an offset.
const code_token *code_text_token(const code_text *text, size_t offset);

// Gives the place in `directives` after the directive that begins at `first`.
uint32_t code_directive_end(const code_text *text, uint32_t first);

// Adds the text up to an offset, with spaces for the blank tokens.
void code_text_render(const code_text *text, size_t end, buffer *out);

// Adds the whole text with spaces for comments and strings too, so that every word in it is one of the code.
void code_text_render_bare(const code_text *text, buffer *out);

text_place code_text_place(const code_text *text, size_t offset);
// Gives the offset nearest to a line and a column, which counts bytes.
size_t code_text_offset(const char *text, uint64_t line, uint64_t column);

#endif
