// Bearer tokens. Their file has a line for each: the user's name, a space, sha256: and the token's hash in hex.
// A function that fails logs why.
#ifndef GRIDLENS_HTTP_TOKENS_H
#define GRIDLENS_HTTP_TOKENS_H

#include "base/share.h"

// Makes a token, adds its hash to the file, which need not exist, and prints it on standard output.
bool tokens_add(const char *path, const char *name);

// Replaces the tokens in force, or leaves them as they are.
bool tokens_load(const char *path);

// Gives the user whose token an Authorization header holds, or NULL. Any thread may call it.
share *tokens_find_user(const char *authorization);

#endif
