// Points standard output at the file of --output. That file is touched only once there is a result for it.
#ifndef GRIDLENS_CLI_OUTPUT_H
#define GRIDLENS_CLI_OUTPUT_H

#include <stdbool.h>

// `path` may be NULL or "-", for standard output as it is. A failure is reported.
bool output_open(const char *path);

// Reports if anything could not be written.
bool output_finish(void);

#endif
