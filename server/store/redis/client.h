/* A link to a Redis that is fit to keep games, with the scripts in lua/ loaded. */
#ifndef SERVER_STORE_REDIS_CLIENT_H
#define SERVER_STORE_REDIS_CLIENT_H
#include "server/store/redis/link.h"
#include "server/store/redis/scripts.h"

constexpr int SCRIPT_DIGEST_LENGTH = 40;

/* The owner fills in the first five fields, and zeroes the rest. */
struct redis_client {
    uv_loop_t *loop;
    struct redis_url url;
    bool accepts_risk; /* Of settings that could lose what Redis has acknowledged. */
    void (*ready)(struct redis_client *client);
    void (*lost)(struct redis_client *client, const char *reason); /* It must then be closed. */

    struct redis_link *link; /* Null while it is closed. */
    size_t settings_checked, scripts_loaded;
    char digests[SCRIPT_COUNT][SCRIPT_DIGEST_LENGTH + 1];
};

void redis_client_open(struct redis_client *client);
void redis_client_close(struct redis_client *client); /* It may be opened again. */

/* A call of the script. Add its arguments, and send it on the client's link. */
struct redis_command redis_client_call(const struct redis_client *client, enum redis_script script);
#endif
