// The fields that /v1/plan and /v1/inspect share. A function that fails sets the request's fault.
#ifndef GRIDLENS_ROUTES_HARDWARE_H
#define GRIDLENS_ROUTES_HARDWARE_H

#include "engine/architecture.h"
#include "http/request.h"

#define HARDWARE_FIELDS "arch", "block", "shared_bytes", "backend"

typedef struct {
    const architecture *chip;
    char name[16]; // such as sm_90a
    bool has_block;
    axes block;
    uint64_t shared_bytes;
} hardware_fields;

// Also places the job.
bool hardware_decode(request *call, hardware_fields *given);

// Adds the member "occupancy".
void hardware_encode_occupancy(request *call, occupancy fit);

#endif
