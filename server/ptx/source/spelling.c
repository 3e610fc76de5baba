#include "ptx/source/spelling.h"

#include <ctype.h>
#include <stddef.h>
#include <string.h>

// Shorter words are one slip away from too many others.
enum { SHORTEST_WITH_SLIP = 5 };

static const char *const known[] = {
    "threadIdx",  "blockIdx",     "blockDim",     "gridDim",       "warpSize",   "__global__", "__device__",
    "__shared__", "__constant__", "__restrict__", "__syncthreads", "__syncwarp", "atomicAdd",  "float",
    "double",     "int",          "unsigned",     "size_t",        "void",       "const",      "return"};

typedef struct {
    const char *start, *end;
} letters;

static letters without_underscores(const char *start, size_t length) {
    letters word = {start, start + length};
    while (word.start < word.end && *word.start == '_')
        word.start++;
    while (word.start < word.end && word.end[-1] == '_')
        word.end--;
    return word;
}

static bool same(char a, char b) {
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

// A slip adds, drops or changes one letter, or swaps two.
static bool resembles(letters typed, letters meant) {
    bool may_slip = meant.end - meant.start >= SHORTEST_WITH_SLIP;
    while (typed.start < typed.end && meant.start < meant.end && same(*typed.start, *meant.start))
        typed.start++, meant.start++;
    while (typed.start < typed.end && meant.start < meant.end && same(typed.end[-1], meant.end[-1]))
        typed.end--, meant.end--;
    ptrdiff_t added = typed.end - typed.start, dropped = meant.end - meant.start;
    if (added == 2 && dropped == 2)
        return may_slip && same(typed.start[0], meant.start[1]) && same(typed.start[1], meant.start[0]);
    return MAX(added, dropped) <= (may_slip ? 1 : 0);
}

const char *code_spelling_guess(const code_text *text, const code_token *token) {
    letters typed = without_underscores(text->text.data + token->start, token->length);
    for (size_t i = 0; token->word && i < COUNT_OF(known); i++)
        if (resembles(typed, without_underscores(known[i], strlen(known[i]))))
            return code_token_is(text, token, known[i]) ? NULL : known[i];
    return NULL;
}
