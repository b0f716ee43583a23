/* How much of the server anyone may use, and the account that each address has. */
#ifndef SERVER_QUOTAS_H
#define SERVER_QUOTAS_H
#include <netinet/in.h>

#include "core/room/error.h"
#include "server/base/index.h"
#include "server/base/timers.h"

struct context;

/* Limits that no flag changes. */
/* Replies that a connection has not read, at which its requests wait. This holds the answers
 * to 100,000 inserts; the second applies while memory is short. */
constexpr size_t REPLY_BYTES_MAX = 48 << 20;
constexpr size_t REPLY_BYTES_SHORT_MAX = 64 << 10;
/* A connection's, while other nodes could overturn them. */
constexpr int UNCONFIRMED_REQUESTS_MAX = 2048;
constexpr size_t LISTING_BYTES_MAX = 256 << 10;
constexpr size_t LARGE_ROOM_BYTES = 64 << 10; /* Rooms past this are the first to stop growing. */
constexpr int LOGIN_MS_MAX = 120 * 1000;
constexpr int UNREAD_MS_MAX = 300 * 1000; /* How long a connection may leave its output waiting. */
constexpr int CLOSING_MS_MAX = 2000;
constexpr int TURNED_AWAY_MAX = 32;   /* Refused connections that may linger to be told why. */
constexpr int SPARE_DESCRIPTORS = 96; /* For those, the store and the listeners. */

struct limits {
    size_t connections, connections_per_address, rooms, memberships;
    size_t memory_bytes, disk_bytes;
    bool lifted; /* No rates, and no shares for addresses. */
};

struct usage {
    size_t connections, rooms, memory_bytes;
};

/* The first five are counted for an address, and the others for each membership of a room. */
enum rate { RATE_JOIN, RATE_LISTING, RATE_REPLAY, RATE_BOT, RATE_PASSWORD, RATE_CHAT, RATE_OFFER };

/* When an allowance will be whole again. Zeroed, it is whole. */
struct allowance {
    int64_t whole_at_ms;
};

/* How long until `allowance` permits another use, or 0. The second takes that use if it can. */
int64_t allowance_wait_ms(const struct context *context, const struct allowance *allowance,
                          enum rate rate);
int64_t allowance_take(const struct context *context, struct allowance *allowance, enum rate rate);

/* An IPv4 address, or an IPv6 /64, since one user commonly has all of that. */
struct account {
    struct usage usage; /* Its connections, and the rooms that it made. */
    struct allowance allowances[RATE_PASSWORD + 1];
    double disk_repaid_at_ms; /* What its rooms wrote is forgiven at one share a week. */
    char address[INET6_ADDRSTRLEN];
    struct context *context;
    struct index_node by_address;
    struct timer expiry;
};

/* The account lives while it has a connection or a room, and else until the next turn. */
struct account *account_find(struct context *context, const struct sockaddr *address);
void accounts_free(struct context *context);

/* These count for the server too, and `account` may be null. */
void account_add_connections(struct context *context, struct account *account, int change);
void account_add_rooms(struct context *context, struct account *account, int change);
void account_add_memory(struct context *context, struct account *account, ptrdiff_t change);
void account_add_written(struct context *context, struct account *account, size_t bytes);

/* As memory or disk fills, these stop in turn, so that games in play come first. */
enum demand { DEMAND_NEW_ROOM, DEMAND_LARGE_ROOM, DEMAND_SMALL_ROOM };

enum cn_error limits_check_connection(const struct context *context, const struct account *account);

/* `growth_bytes` is how much more memory meeting the demand may take. The first is for what
 * is never stored. */
enum cn_error limits_check_memory(const struct context *context, const struct account *account,
                                  enum demand demand, size_t growth_bytes);
enum cn_error limits_check_demand(const struct context *context, const struct account *account,
                                  enum demand demand, size_t growth_bytes);
#endif
