// Bearer tokens. Their file has a line for each: the user's name, a space, sha256: and the token's hash in hex.
// A function that fails logs why.
#ifndef GRIDLENS_HTTP_TOKENS_H
#define GRIDLENS_HTTP_TOKENS_H

#include "base/share.h"

// Makes a token, adds its hash to the file, which need not exist, and prints it on standard output.
bool tokens_add(const char *path, const char *name);

// Makes the place where this process and all that it forks keep the text that was last loaded.
bool tokens_open_copy(void);

// These replace the tokens in force, or leave them as they are.
bool tokens_load(const char *path);
bool tokens_load_copy(void);

// Whether any token is in force. Any thread may call it.
bool tokens_exist(void);

// Gives the user whose token an Authorization header holds, or NULL. Any thread may call it.
share *tokens_find_user(const char *authorization);

#endif
