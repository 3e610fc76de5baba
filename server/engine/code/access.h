// How well each line of a subject uses global and shared memory.
#ifndef GRIDLENS_ENGINE_CODE_ACCESS_H
#define GRIDLENS_ENGINE_CODE_ACCESS_H

#include "engine/code/finding.h"
#include "engine/code/traffic.h"

// What a scheme or formula counts as: one load from such an array.
typedef struct {
    bool is_shared;
    unsigned width; // a logarithm of bytes
} access_array;

// One line's accesses of one kind and size to one buffer.
typedef struct {
    uint32_t line, memory;
    const char *buffer_name;
    access_kind kind;
    site_arrangement how;
    site_traffic traffic;
    const char *advice; // or NULL
    const char *note;   // on why a profiler may count otherwise, or NULL
} access_row;

// What could not be counted.
typedef struct {
    uint32_t line;
    const char *message;
} access_obstacle;

// It lives in the subject's memory.
typedef struct {
    LIST(access_row) rows; // by line
    LIST(access_obstacle) obstacles;
    uint64_t sampled_blocks; // or 0
} access_report;

bool access_examine(subject *about, access_array array, access_report *report, problem *fault);

// What the two halves of that share.
typedef struct {
    inquiry run;
    traffic_plan plan;
    site_arrangement *sites;
    uint32_t *row_of; // each counted access
    access_report *report;
} access_study;

// advice.c: gives the rows that waste something their advice.
void advice_give(access_study *study);

#endif
