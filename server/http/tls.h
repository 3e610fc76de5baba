// The server's certificate and key.
#ifndef GRIDLENS_HTTP_TLS_H
#define GRIDLENS_HTTP_TLS_H

#include "base/buffer.h"

#define TLS_PRIORITIES "NORMAL:-VERS-ALL:+VERS-TLS1.3:+VERS-TLS1.2"

// In PEM. Starts zeroed.
typedef struct {
    buffer certificate, key;
} tls_identity;

// Reads both files and checks that they belong together. Logs why if it fails. Free the identity either way.
bool tls_load(tls_identity *identity, const char *certificate_path, const char *key_path);
void tls_free(tls_identity *identity);

#endif
