// Memory for Jansson when malloc has none. Its lexer does not notice a failure: it drops a character, and may
// then misread a number or run past the end of a string.
#ifndef GRIDLENS_JSON_RESERVE_H
#define GRIDLENS_JSON_RESERVE_H

// Call it before any other use of Jansson. What json_dumps gives may then not be passed to free.
void reserve_install(void);

#endif
