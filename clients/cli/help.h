// Prints the tables of commands and options as help, a man page or shell completion.
#ifndef GRIDLENS_CLI_HELP_H
#define GRIDLENS_CLI_HELP_H

#include "commands.h"

void help_overview(FILE *out);
void help_command(const command *chosen);

// `kind` is man, bash, zsh or fish. Anything else is reported.
bool help_generate(const char *kind);

#endif
