// The files that are built into the daemon. server/assets.cmake lists them.
#ifndef GRIDLENS_ROUTES_ASSETS_H
#define GRIDLENS_ROUTES_ASSETS_H

typedef struct {
    const char *path; // that it is served at
    const char *type;
    const char *text;
} asset;

// Ends in one without a path.
extern const asset all_assets[];

#endif
