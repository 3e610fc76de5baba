// Places in a body, and advice on what was found there.
#ifndef GRIDLENS_JSON_PLACE_H
#define GRIDLENS_JSON_PLACE_H

#include "base/problem.h"

#include <jansson.h>

#define PLACE_PANDAS_ADVICE " From pandas, save with to_json(orient=\"values\")."

// The place after some UTF-8 text that starts at `start`.
text_place place_after(text_place start, const char *text, size_t length);

// Adds the cure for a common slip to a syntax problem. `found` starts at the unexpected text, and `previous` is
// the last character before it that is not a space.
void place_advise(problem *fault, char previous, const char *found, size_t length);

// Adds a key to a JSON pointer, escaped.
void place_add_key(char *pointer, size_t capacity, const char *key, size_t length);

// Gives the caller a string, or NULL. Quoted input may be cut in the middle of a character, or not be UTF-8 at
// all; then each byte outside ASCII becomes a question mark.
json_t *place_quote(const char *text);

// Refuses nesting past the limit. Returns false.
bool place_refuse_depth(problem *fault, text_place place);

#endif
