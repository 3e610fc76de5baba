// Explains a refusal in terms of the command's own options and files.
#ifndef GRIDLENS_CLI_REFUSAL_H
#define GRIDLENS_CLI_REFUSAL_H

#include "commands.h"

// On standard error. `problem` is NULL if the reply was no problem document.
void refusal_print(const invocation *asked, long status, const json_t *problem);

#endif
