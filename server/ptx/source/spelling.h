// Guesses which of the words of C++ and CUDA a mistyped word was meant to be.
#ifndef GRIDLENS_PTX_SOURCE_SPELLING_H
#define GRIDLENS_PTX_SOURCE_SPELLING_H

#include "ptx/source/text.h"

// Gives a word that differs from the token only in case, in the underscores at its ends, or by one slip of the
// fingers. Gives NULL if there is none, or if the token is such a word itself.
const char *code_spelling_guess(const code_text *text, const code_token *token);

#endif
