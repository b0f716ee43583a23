#include "clients/c/tls.h"

#include <dlfcn.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <stdlib.h>

#include "core/base/memory.h"

#define OPENSSL_FUNCTIONS(X)            \
    X(BIO_new)                          \
    X(BIO_read_ex)                      \
    X(BIO_s_mem)                        \
    X(BIO_write)                        \
    X(ERR_clear_error)                  \
    X(ERR_peek_error)                   \
    X(ERR_reason_error_string)          \
    X(SSL_CTX_ctrl)                     \
    X(SSL_CTX_free)                     \
    X(SSL_CTX_load_verify_file)         \
    X(SSL_CTX_new)                      \
    X(SSL_CTX_set_default_verify_paths) \
    X(SSL_CTX_set_verify)               \
    X(SSL_ctrl)                         \
    X(SSL_free)                         \
    X(SSL_get0_param)                   \
    X(SSL_get_error)                    \
    X(SSL_get_verify_result)            \
    X(SSL_new)                          \
    X(SSL_read_ex)                      \
    X(SSL_set1_host)                    \
    X(SSL_set_bio)                      \
    X(SSL_set_connect_state)            \
    X(SSL_write)                        \
    X(TLS_client_method)                \
    X(X509_VERIFY_PARAM_set1_ip_asc)    \
    X(X509_verify_cert_error_string)

struct cn_tls {
    SSL_CTX *trust;
    SSL *connection;
    BIO *incoming, *outgoing; /* The connection owns them. */
#define DECLARE(function) typeof(function) *(function);
    OPENSSL_FUNCTIONS(DECLARE)
};

/* It is never unloaded, since it clears up after itself at exit. */
static bool load_openssl(struct cn_tls *tls)
{
    void *library = dlopen("libssl.so." OPENSSL_MSTR(OPENSSL_SHLIB_VERSION), RTLD_NOW);
    if (!library) return false;
    bool is_whole = true;
#define FIND(function) is_whole &= (tls->function = dlsym(library, #function)) != nullptr;
    OPENSSL_FUNCTIONS(FIND)
    return is_whole;
}

struct cn_tls *cn_tls_create()
{
    struct cn_tls *tls = cn_alloc(sizeof *tls);
    if (!load_openssl(tls)) {
        free(tls);
        return nullptr;
    }
    tls->trust = cn_must(tls->SSL_CTX_new(tls->TLS_client_method()));
    tls->SSL_CTX_set_verify(tls->trust, SSL_VERIFY_PEER, nullptr);
    tls->SSL_CTX_set_min_proto_version(tls->trust, TLS1_2_VERSION);
    return tls;
}

void cn_tls_destroy(struct cn_tls *tls)
{
    if (!tls) return;
    tls->SSL_free(tls->connection);
    tls->SSL_CTX_free(tls->trust);
    free(tls);
}

bool cn_tls_trust(struct cn_tls *tls, const char *ca_file)
{
    tls->ERR_clear_error();
    return ca_file ? tls->SSL_CTX_load_verify_file(tls->trust, ca_file)
                   : tls->SSL_CTX_set_default_verify_paths(tls->trust);
}

bool cn_tls_begin(struct cn_tls *tls, const char *host)
{
    tls->ERR_clear_error();
    tls->SSL_free(tls->connection);
    SSL *connection = tls->connection = cn_must(tls->SSL_new(tls->trust));
    tls->incoming = cn_must(tls->BIO_new(tls->BIO_s_mem()));
    tls->outgoing = cn_must(tls->BIO_new(tls->BIO_s_mem()));
    tls->SSL_set_bio(connection, tls->incoming, tls->outgoing);
    tls->SSL_set_connect_state(connection);
    return tls->X509_VERIFY_PARAM_set1_ip_asc(tls->SSL_get0_param(connection), host) ||
           (tls->SSL_set1_host(connection, host) &&
            tls->SSL_set_tlsext_host_name(connection, host));
}

void cn_tls_write(struct cn_tls *tls, struct cn_span plain)
{
    tls->SSL_write(tls->connection, plain.data, (int)plain.size);
}

static long certificate_fault(const struct cn_tls *tls)
{
    return tls->connection ? tls->SSL_get_verify_result(tls->connection) : X509_V_OK;
}

enum cn_tls_status cn_tls_read(struct cn_tls *tls, char *space, size_t capacity, size_t *size)
{
    tls->ERR_clear_error();
    if (tls->SSL_read_ex(tls->connection, space, capacity, size)) return CN_TLS_OK;
    switch (tls->SSL_get_error(tls->connection, 0)) {
    case SSL_ERROR_WANT_READ: return CN_TLS_HUNGRY;
    case SSL_ERROR_ZERO_RETURN: return CN_TLS_CLOSED;
    default: return certificate_fault(tls) ? CN_TLS_UNTRUSTED : CN_TLS_BROKEN;
    }
}

void cn_tls_feed(struct cn_tls *tls, struct cn_span received)
{
    tls->BIO_write(tls->incoming, received.data, (int)received.size);
}

size_t cn_tls_drain(struct cn_tls *tls, char *space, size_t capacity)
{
    size_t size;
    return tls->BIO_read_ex(tls->outgoing, space, capacity, &size) ? size : 0;
}

const char *cn_tls_cause(const struct cn_tls *tls)
{
    if (certificate_fault(tls)) return tls->X509_verify_cert_error_string(certificate_fault(tls));
    unsigned long error = tls->ERR_peek_error();
    if (ERR_SYSTEM_ERROR(error)) return strerror(ERR_GET_REASON(error));
    const char *reason = tls->ERR_reason_error_string(error);
    return reason ? reason : "TLS failed";
}
