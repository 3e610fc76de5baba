// Prints each kind of small reply for a person. These may change the reply.
#ifndef GRIDLENS_CLI_REPORT_H
#define GRIDLENS_CLI_REPORT_H

#include "commands.h"

void report_findings(const invocation *asked, json_t *reply);
void report_sites(const invocation *asked, json_t *reply);
void report_plan(const invocation *asked, json_t *reply);
void report_kernels(const invocation *asked, json_t *reply);
void report_variants(const invocation *asked, json_t *reply);
void report_devices(const invocation *asked, json_t *reply);
void report_status(const invocation *asked, json_t *reply);

// Prints a line as compilers do, so that editors and CI find the place. `line` and `column` may be NULL.
void report_diagnostic(FILE *out, const char *file, const json_t *line, const json_t *column,
                       const char *severity, const char *message, const char *kind);

#endif
