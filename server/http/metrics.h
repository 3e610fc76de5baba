// Counts of requests that have ended, and the pieces of Prometheus's text format. Any thread may call these.
#ifndef GRIDLENS_HTTP_METRICS_H
#define GRIDLENS_HTTP_METRICS_H

#include "http/record.h"

void metrics_count(const request_record *ended);

// Set once, before the process serves.
extern unsigned metrics_restarts;

// Begins the metric gridlens_`name`, which is a counter if that ends in _total and else a gauge.
void metrics_begin(buffer *out, const char *name, const char *help);

// The same with its one value.
void metrics_write(buffer *out, const char *name, const char *help, uint64_t value);

void metrics_write_requests(buffer *out);

#endif
