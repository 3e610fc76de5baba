#include "routes/routes.h"

const route *const all_routes[] = {
    &map_route,     &locate_route,  &norm_route,    &check_route,    &access_route,  &plan_route,
    &inspect_route, &gather_route,  &probe_route,   &compare_route,  &devices_route, &health_route,
    &ready_route,   &metrics_route, &openapi_route, &explorer_route, &assets_route,  NULL};
