#include "server/net/certificate.h"

#include <openssl/err.h>
#include <openssl/x509v3.h>
#include <stdlib.h>

#include "core/base/buffer.h"
#include "core/base/memory.h"
#include "server/base/log.h"

struct certificate {
    const char *chain_path, *key_path;
    SSL_CTX *current; /* Only holds what was loaded. */
};

/* OpenSSL would stop the server to ask at the terminal. */
static int refuse_passphrase(char *, int, int, void *was_asked)
{
    *(bool *)was_asked = true;
    return -1;
}

static const char *take_reason()
{
    unsigned long error = ERR_peek_error();
    ERR_clear_error();
    if (ERR_SYSTEM_ERROR(error)) return strerror(ERR_GET_REASON(error));
    if (ERR_GET_LIB(error) == ERR_LIB_PEM || ERR_GET_LIB(error) == ERR_LIB_OSSL_DECODER)
        return "it holds none in PEM form";
    if (ERR_GET_REASON(error) == X509_R_KEY_VALUES_MISMATCH ||
        ERR_GET_REASON(error) == SSL_R_NO_CERTIFICATE_ASSIGNED)
        return "it is not the certificate's key";
    const char *reason = ERR_reason_error_string(error);
    return reason ? reason : "OpenSSL refuses it";
}

static bool read_files(const struct certificate *certificate, SSL_CTX *holder,
                       struct cn_buffer *complaint)
{
    bool is_locked = false;
    SSL_CTX_set_default_passwd_cb(holder, refuse_passphrase);
    SSL_CTX_set_default_passwd_cb_userdata(holder, &is_locked);
    if (!SSL_CTX_use_certificate_chain_file(holder, certificate->chain_path)) {
        cn_buffer_printf(complaint, "cannot use the certificate in %s: %s", certificate->chain_path,
                         take_reason());
    } else if (!SSL_CTX_use_PrivateKey_file(holder, certificate->key_path, SSL_FILETYPE_PEM) ||
               !SSL_CTX_check_private_key(holder)) {
        const char *reason = take_reason();
        cn_buffer_printf(complaint, "cannot use the key in %s: %s", certificate->key_path,
                         is_locked ? "it has a passphrase; remove that with openssl pkey" : reason);
    }
    SSL_CTX_set_default_passwd_cb_userdata(holder, nullptr);
    return complaint->size == 0;
}

static bool load(struct certificate *certificate, struct cn_buffer *complaint)
{
    ERR_clear_error();
    SSL_CTX *holder = cn_must(SSL_CTX_new(TLS_server_method()));
    if (!read_files(certificate, holder, complaint)) {
        SSL_CTX_free(holder);
        return false;
    }
    SSL_CTX_free(certificate->current);
    certificate->current = holder;
    if (X509_cmp_current_time(X509_get0_notAfter(SSL_CTX_get0_certificate(holder))) < 0)
        log_note("the certificate in %s has expired: renew it, and send SIGHUP",
                 certificate->chain_path);
    return true;
}

struct certificate *certificate_create(const char *chain_path, const char *key_path)
{
    struct certificate *certificate = CN_NEW(struct certificate, chain_path, key_path, nullptr);
    struct cn_buffer complaint = {};
    if (!load(certificate, &complaint)) log_fatal("%s", cn_buffer_text(&complaint));
    return certificate;
}

void certificate_destroy(struct certificate *certificate)
{
    if (!certificate) return;
    SSL_CTX_free(certificate->current);
    free(certificate);
}

void certificate_reload(struct certificate *certificate)
{
    struct cn_buffer complaint = {};
    if (load(certificate, &complaint))
        log_note("reloaded the certificate from %s", certificate->chain_path);
    else
        log_note("%s; keeping the old certificate", cn_buffer_text(&complaint));
    cn_buffer_finish(&complaint);
}

static int on_handshake(SSL *ssl, void *certificate)
{
    SSL_CTX *holder = ((struct certificate *)certificate)->current;
    STACK_OF(X509) *chain = nullptr;
    SSL_CTX_get0_chain_certs(holder, &chain);
    return SSL_use_cert_and_key(ssl, SSL_CTX_get0_certificate(holder),
                                SSL_CTX_get0_privatekey(holder), chain, true);
}

void certificate_present(struct certificate *certificate, SSL_CTX *tls)
{
    SSL_CTX_set_min_proto_version(tls, TLS1_2_VERSION);
    SSL_CTX_set_cipher_list(tls, "ECDHE+AESGCM:ECDHE+CHACHA20"); /* TLS 1.3 has only such. */
    SSL_CTX_set_options(tls, SSL_OP_NO_RENEGOTIATION);
    SSL_CTX_set_session_cache_mode(tls, SSL_SESS_CACHE_OFF); /* Tickets cost us no memory. */
    SSL_CTX_set_cert_cb(tls, on_handshake, certificate);
}

bool certificate_covers(const struct certificate *certificate, const char *host)
{
    return X509_check_host(SSL_CTX_get0_certificate(certificate->current), host, 0, 0, nullptr) ==
           1;
}
