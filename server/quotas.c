#include "server/quotas.h"

#include <arpa/inet.h>
#include <stdlib.h>

#include "core/base/memory.h"
#include "core/room/rules.h"
#include "server/context.h"

/* One address may use this fraction of the rooms, memory and disk. */
constexpr double ADDRESS_SHARE = 0.25;

static const struct {
    int64_t burst, interval_ms;
} rates[] = {
    [RATE_JOIN] = {4000, 4},  [RATE_LISTING] = {500, 8},    [RATE_REPLAY] = {400, 50},
    [RATE_BOT] = {400, 100},  [RATE_PASSWORD] = {50, 1000}, [RATE_CHAT] = {20, 500},
    [RATE_OFFER] = {30, 200},
};

/* How full memory or disk may be for each demand to be met. */
static const double fullness_max[] = {
    [DEMAND_NEW_ROOM] = 0.75, [DEMAND_LARGE_ROOM] = 0.9, [DEMAND_SMALL_ROOM] = 1};

int64_t allowance_wait_ms(const struct context *context, const struct allowance *allowance,
                          enum rate rate)
{
    int64_t tolerance_ms = (rates[rate].burst - 1) * rates[rate].interval_ms;
    return CN_MAX(allowance->whole_at_ms - tolerance_ms - context->now_ms, 0);
}

int64_t allowance_take(const struct context *context, struct allowance *allowance, enum rate rate)
{
    int64_t wait_ms = allowance_wait_ms(context, allowance, rate);
    if (wait_ms || context->limits.lifted) return wait_ms;
    allowance->whole_at_ms =
        CN_MAX(allowance->whole_at_ms, context->now_ms) + rates[rate].interval_ms;
    return 0;
}

static void free_account(struct account *account)
{
    timer_clear(&account->context->timers, &account->expiry);
    index_remove(&account->context->accounts, &account->by_address);
    free(account);
}

static bool is_in_use(const struct account *account)
{
    return account->usage.connections || account->usage.rooms;
}

/* An account is kept until it owes nothing, or reconnecting would clear it. */
static void expire_account(struct timer *timer)
{
    struct account *account = CN_CONTAINER_OF(timer, struct account, expiry);
    if (is_in_use(account)) return;
    int64_t clear_at_ms = (int64_t)account->disk_repaid_at_ms;
    for (size_t i = 0; i < CN_COUNT_OF(account->allowances); i++)
        clear_at_ms = CN_MAX(clear_at_ms, account->allowances[i].whole_at_ms);
    if (clear_at_ms > account->context->now_ms)
        timer_set(&account->context->timers, timer, clear_at_ms);
    else
        free_account(account);
}

static void expire_if_unused(struct account *account)
{
    if (!is_in_use(account))
        timer_set(&account->context->timers, &account->expiry, account->context->now_ms);
}

static void spell_address(const struct sockaddr *address, char text[INET6_ADDRSTRLEN])
{
    if (address->sa_family != AF_INET6) {
        inet_ntop(AF_INET, &((const struct sockaddr_in *)address)->sin_addr, text,
                  INET6_ADDRSTRLEN);
        return;
    }
    struct in6_addr bits = ((const struct sockaddr_in6 *)address)->sin6_addr;
    if (IN6_IS_ADDR_V4MAPPED(&bits)) {
        inet_ntop(AF_INET, bits.s6_addr + 12, text, INET6_ADDRSTRLEN);
        return;
    }
    if (!IN6_IS_ADDR_LOOPBACK(&bits)) memset(bits.s6_addr + 8, 0, 8);
    inet_ntop(AF_INET6, &bits, text, INET6_ADDRSTRLEN);
}

struct account *account_find(struct context *context, const struct sockaddr *address)
{
    char text[INET6_ADDRSTRLEN];
    spell_address(address, text);
    struct index_node *node = index_find(&context->accounts, text);
    if (node) return CN_CONTAINER_OF(node, struct account, by_address);

    struct account *account =
        CN_NEW(struct account, .context = context, .expiry = {expire_account});
    memcpy(account->address, text, sizeof text);
    index_add(&context->accounts, &account->by_address, account->address);
    expire_if_unused(account);
    return account;
}

void accounts_free(struct context *context)
{
    for (struct index_node *node; (node = index_after(&context->accounts, ""));)
        free_account(CN_CONTAINER_OF(node, struct account, by_address));
}

void account_add_connections(struct context *context, struct account *account, int change)
{
    context->usage.connections += (size_t)change;
    if (!account) return;
    account->usage.connections += (size_t)change;
    expire_if_unused(account);
}

void account_add_rooms(struct context *context, struct account *account, int change)
{
    context->usage.rooms += (size_t)change;
    if (!account) return;
    account->usage.rooms += (size_t)change;
    expire_if_unused(account);
}

void account_add_memory(struct context *context, struct account *account, ptrdiff_t change)
{
    context->usage.memory_bytes += (size_t)change;
    if (account) account->usage.memory_bytes += (size_t)change;
}

void account_add_written(struct context *context, struct account *account, size_t bytes)
{
    if (!account || context->limits.lifted) return;
    double shares = (double)bytes / (ADDRESS_SHARE * (double)context->limits.disk_bytes);
    account->disk_repaid_at_ms =
        CN_MAX(account->disk_repaid_at_ms, (double)context->now_ms) + shares * CN_WEEK_MS;
}

enum cn_error limits_check_connection(const struct context *context, const struct account *account)
{
    if (context->usage.connections >= context->limits.connections)
        return CN_ERR_TOO_MANY_CONNECTIONS;
    if (account->usage.connections >= context->limits.connections_per_address)
        return CN_ERR_ADDRESS_CONNECTIONS;
    return CN_OK;
}

static bool reaches(size_t used, double fraction, size_t limit)
{
    return (double)used >= fraction * (double)limit;
}

static bool has_share(const struct context *context, const struct account *account)
{
    return account && !context->limits.lifted;
}

static enum cn_error check_rooms(const struct context *context, const struct account *account)
{
    /* A small limit on rooms is a host's deliberate one, and a single user may fill it. */
    constexpr int ROOMS_ALWAYS_ALLOWED = 1000;
    if (context->usage.rooms >= context->limits.rooms) return CN_ERR_TOO_MANY_ROOMS;
    if (has_share(context, account) && account->usage.rooms >= ROOMS_ALWAYS_ALLOWED &&
        reaches(account->usage.rooms, ADDRESS_SHARE, context->limits.rooms))
        return CN_ERR_ADDRESS_ROOMS;
    return CN_OK;
}

static enum cn_error check_disk(const struct context *context, const struct account *account,
                                enum demand demand)
{
    double fraction = fullness_max[demand];
    if (reaches(context->disk_bytes, fraction, context->limits.disk_bytes)) return CN_ERR_DISK_FULL;
    if (has_share(context, account) &&
        account->disk_repaid_at_ms - (double)context->now_ms >= fraction * CN_WEEK_MS)
        return CN_ERR_ADDRESS_DISK;
    return CN_OK;
}

enum cn_error limits_check_memory(const struct context *context, const struct account *account,
                                  enum demand demand, size_t growth_bytes)
{
    double fraction = fullness_max[demand];
    size_t limit = context->limits.memory_bytes;
    if (reaches(context->usage.memory_bytes + growth_bytes, fraction, limit))
        return CN_ERR_MEMORY_FULL;
    if (has_share(context, account) &&
        reaches(account->usage.memory_bytes + growth_bytes, ADDRESS_SHARE * fraction, limit))
        return CN_ERR_ADDRESS_MEMORY;
    return CN_OK;
}

enum cn_error limits_check_demand(const struct context *context, const struct account *account,
                                  enum demand demand, size_t growth_bytes)
{
    enum cn_error error = demand == DEMAND_NEW_ROOM ? check_rooms(context, account) : CN_OK;
    if (!error) error = limits_check_memory(context, account, demand, growth_bytes);
    return error ? error : check_disk(context, account, demand);
}
