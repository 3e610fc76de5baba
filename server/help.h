// Prints the daemon's help and its man page on standard output. The flags' targets must hold their defaults.
#ifndef GRIDLENS_HELP_H
#define GRIDLENS_HELP_H

#include "flag.h"

void help_print(const flag flags[FLAG_COUNT]);
void help_print_man(const flag flags[FLAG_COUNT]);

#endif
