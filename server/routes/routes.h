// The endpoints. Each has a file of its own, and a row in routes.c.
#ifndef GRIDLENS_ROUTES_ROUTES_H
#define GRIDLENS_ROUTES_ROUTES_H

#include "http/request.h"

extern const route map_route, locate_route, norm_route, check_route, access_route, plan_route, inspect_route,
    gather_route, probe_route, compare_route, devices_route, health_route, ready_route, metrics_route;
extern const route openapi_route, explorer_route, assets_route;

// Ends in NULL.
extern const route *const all_routes[];

#endif
