/* Tokens, ids and password hashes, on libsodium. sodium_init() must have been called. */
#ifndef SERVER_BASE_SECRET_H
#define SERVER_BASE_SECRET_H
#include "core/room/event.h"

/* 128 bits in lower-case hex: easy to type, and safe anywhere. */
struct hex_id {
    char text[CN_RECORD_LENGTH + 1];
};

struct hex_id secret_new_id();
struct hex_id secret_fingerprint(const void *bytes, size_t size);
struct cn_digest secret_new_salt();

/* `salt` may be null for a secret that is itself random. */
struct cn_digest secret_hash(const char *secret, const struct cn_digest *salt);
bool secret_equal(const struct cn_digest *a, const struct cn_digest *b); /* In constant time. */
#endif
