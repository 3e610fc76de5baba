#include "http/tls.h"

#include "base/log.h"
#include "base/textfile.h"

#include <gnutls/gnutls.h>

static gnutls_datum_t datum_of(const buffer *text) {
    return (gnutls_datum_t){(unsigned char *)text->data, (unsigned)text->length};
}

// libmicrohttpd does the same later, but would not say what is wrong.
static int try_out(const tls_identity *identity) {
    gnutls_certificate_credentials_t credentials = NULL;
    gnutls_datum_t certificate = datum_of(&identity->certificate), key = datum_of(&identity->key);
    int error = gnutls_certificate_allocate_credentials(&credentials);
    if (error < 0)
        return error;
    error = gnutls_certificate_set_x509_key_mem(credentials, &certificate, &key, GNUTLS_X509_FMT_PEM);
    gnutls_certificate_free_credentials(credentials);
    return error;
}

bool tls_load(tls_identity *identity, const char *certificate_path, const char *key_path) {
    if (!textfile_read(certificate_path, &identity->certificate) || !textfile_read(key_path, &identity->key))
        return false;
    int error = try_out(identity);
    if (error < 0)
        log_line(
            "cannot use the certificate %s with the key %s: %s Give both in PEM, the key without a password.",
            certificate_path, key_path, gnutls_strerror(error));
    return error >= 0;
}

void tls_free(tls_identity *identity) {
    buffer_free(&identity->certificate);
    buffer_free(&identity->key);
}
