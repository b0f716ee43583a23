#include "server/base/secret.h"

#include <sodium.h>

static struct hex_id to_hex(struct cn_digest digest)
{
    struct hex_id id;
    sodium_bin2hex(id.text, sizeof id.text, digest.bytes, sizeof digest.bytes);
    return id;
}

static struct cn_digest hash(const void *bytes, size_t size, const struct cn_digest *salt)
{
    struct cn_digest digest;
    crypto_generichash(digest.bytes, sizeof digest.bytes, bytes, size, salt ? salt->bytes : nullptr,
                       salt ? sizeof salt->bytes : 0);
    return digest;
}

struct cn_digest secret_new_salt()
{
    struct cn_digest salt;
    randombytes_buf(salt.bytes, sizeof salt.bytes);
    return salt;
}

struct hex_id secret_new_id()
{
    return to_hex(secret_new_salt());
}

struct hex_id secret_fingerprint(const void *bytes, size_t size)
{
    return to_hex(hash(bytes, size, nullptr));
}

struct cn_digest secret_hash(const char *secret, const struct cn_digest *salt)
{
    return hash(secret, strlen(secret), salt);
}

bool secret_equal(const struct cn_digest *a, const struct cn_digest *b)
{
    return sodium_memcmp(a->bytes, b->bytes, sizeof a->bytes) == 0;
}
