#include "server/net/newcomer.h"

#include "server/session/session.h"

constexpr int OVERFLOW_MAX = 16;

union ip_address ip_address_copy(const struct sockaddr *address)
{
    if (address->sa_family == AF_INET6)
        return (union ip_address){.v6 = *(const struct sockaddr_in6 *)address};
    return (union ip_address){.v4 = *(const struct sockaddr_in *)address};
}

static bool is_far_over(size_t connections, size_t limit)
{
    return connections >= limit && connections - limit >= OVERFLOW_MAX;
}

static void count(struct newcomer *newcomer, struct context *context, struct account *account)
{
    *newcomer = (struct newcomer){context, account};
    account_add_connections(context, account, 1);
}

bool newcomer_admit(struct newcomer *newcomer, struct context *context,
                    const struct sockaddr *client)
{
    const struct limits *limits = &context->limits;
    if (is_far_over(context->usage.connections, limits->connections)) return false;
    struct account *account = client ? account_find(context, client) : nullptr;
    if (account && is_far_over(account->usage.connections, limits->connections_per_address))
        return false;
    count(newcomer, context, account);
    return true;
}

enum cn_error newcomer_identify(struct newcomer *newcomer, const struct sockaddr *client)
{
    struct context *context = newcomer->context;
    newcomer_release(newcomer);
    struct account *account = account_find(context, client);
    enum cn_error error = limits_check_connection(context, account);
    count(newcomer, context, account);
    return error;
}

struct session *newcomer_open_session(struct newcomer *newcomer, struct hub *hub,
                                      const struct transport *transport, void *link,
                                      const struct sockaddr *client)
{
    newcomer_release(newcomer);
    struct session *session = session_create(hub, transport, link, client);
    if (!session->account) count(newcomer, hub->context, account_find(hub->context, client));
    return session;
}

void newcomer_release(struct newcomer *newcomer)
{
    if (newcomer->context) account_add_connections(newcomer->context, newcomer->account, -1);
    *newcomer = (struct newcomer){};
}
