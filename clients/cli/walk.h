// Steps through a JSON reply without building it. Jansson would need seconds and a gigabyte for a million rows.
// It checks only as much as it needs to find its way.
#ifndef GRIDLENS_CLI_WALK_H
#define GRIDLENS_CLI_WALK_H

#include "text.h"

typedef struct {
    const char *at; // in terminated text
    bool is_lost;   // the text is not what was expected. No list has more items then
} walk;

// Passes the bracket or brace that opens a list.
void walk_open(walk *json, char opening);

// Whether the open list has another item. If not, its end is passed.
bool walk_has_more(walk *json);

// Passes a member's name, and gives it without its quotes.
span walk_name(walk *json);

// Passes a whole value, and gives its text.
span walk_value(walk *json);

#endif
