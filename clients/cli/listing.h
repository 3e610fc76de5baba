// Turns the replies that may have millions of rows into tables. Each gives false if the reply is not of its
// kind.
#ifndef GRIDLENS_CLI_LISTING_H
#define GRIDLENS_CLI_LISTING_H

#include "table.h"

// The table's headings may point into `reply`, which is terminated JSON.
bool listing_of_columns(const char *reply, table *out);
bool listing_of_owners(const char *reply, table *out);
bool listing_of_gather(const char *reply, table *out);

#endif
