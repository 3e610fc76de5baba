// Prints each kind of reply for a person. These may change the reply.
#ifndef GRIDLENS_CLI_REPORT_H
#define GRIDLENS_CLI_REPORT_H

#include "commands.h"

void report_columns(const invocation *asked, json_t *reply);
void report_owners(const invocation *asked, json_t *reply);
void report_findings(const invocation *asked, json_t *reply);
void report_sites(const invocation *asked, json_t *reply);
void report_plan(const invocation *asked, json_t *reply);
void report_kernels(const invocation *asked, json_t *reply);
void report_gather(const invocation *asked, json_t *reply);
void report_variants(const invocation *asked, json_t *reply);
void report_devices(const invocation *asked, json_t *reply);
void report_status(const invocation *asked, json_t *reply);

// On standard error. `problem` is NULL if the reply was no problem document.
void report_refusal(const invocation *asked, long status, json_t *problem);

#endif
