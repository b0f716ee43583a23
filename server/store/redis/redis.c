/* Keeps the node connected to Redis, and carries its batches there and other nodes' back. */
#include "server/store/redis/redis.h"

#include <stdio.h>
#include <stdlib.h>

#include "server/base/log.h"
#include "server/store/redis/node.h"

constexpr int TICK_MS = 500;
/* Ticks rather than time, so that a node that was itself stopped does not blame Redis. */
constexpr int SILENT_TICKS_MAX = 6;
constexpr int RETRY_MS = 100;
constexpr int LEAVE_MS_MAX = 1000;

static void connect_to_redis(struct redis_node *node);

struct redis_command node_call(const struct redis_node *node, enum redis_script script)
{
    struct redis_command command = redis_client_call(&node->client, script);
    redis_command_add_number(&command, (int64_t)node->number);
    redis_command_add_text(&command, node->channel);
    return command;
}

static void on_alarm(uv_timer_t *alarm)
{
    struct redis_node *node = alarm->data;
    if (node->client.link)
        node_beat(node);
    else
        connect_to_redis(node);
}

static void beat_by(struct redis_node *node, int64_t due_ms)
{
    if (due_ms == CN_NEVER) return;
    context_update_time(node->store.context);
    uint64_t wait_ms = (uint64_t)CN_MAX(due_ms - node->store.context->now_ms, 0);
    if (!uv_is_active((uv_handle_t *)&node->alarm) || wait_ms < uv_timer_get_due_in(&node->alarm))
        uv_timer_start(&node->alarm, on_alarm, wait_ms, 0);
}

static void note_recovery(struct redis_node *node)
{
    bool was_failing = node->health == NODE_FAILING;
    node->health = NODE_WELL;
    node->reason[0] = '\0';
    if (was_failing) node->store.listener->failing(node->store.lobby, false);
}

static void on_batch_answered(void *data, const redisReply *reply)
{
    struct redis_node *node = data;
    if (node->void_replies) {
        node->void_replies--;
        return;
    }
    node->is_batch_sent = false;
    if (!reply) return;
    if (reply->type == REDIS_REPLY_NIL) { /* It has lapsed, as a heartbeat will find. */
        node_beat(node);
        return;
    }
    node->acknowledged = node->batch_number;
    beat_by(node, redis_batch_settle(&node->batch, reply));
    note_recovery(node);
    node->store.listener->committed(node->store.lobby);

    struct cn_buffer *news = &node->early_news;
    if (news->size) redis_tell_appends(&node->store, (struct cn_span){news->data, news->size});
    news->size = 0;
}

/* Redis remembers a node's last batch, so sending it again only repeats the answer. */
static void send_batch(struct redis_node *node)
{
    if (!node->batch.items || node->is_batch_sent || !node->has_lease) return;
    node->is_batch_sent = true;
    struct redis_command command = node_call(node, SCRIPT_COMMIT);
    redis_command_add_number(&command, (int64_t)node->batch_number);
    redis_command_add_number(&command, node->batch_pause_ms);
    redis_command_add_number(&command, redis_pack_ms(node->keep_ms));
    redis_batch_add_to(&node->batch, &command);
    redis_link_send(node->client.link, &command,
                    (struct redis_handler){on_batch_answered, node, nullptr});
}

static void commit(struct store *store, struct store_item *items, size_t count)
{
    struct redis_node *node = node_of(store);
    node->batch_number++;
    node->batch_pause_ms = node->next_batch_pause_ms;
    node->next_batch_pause_ms = node->paused_until_ms;
    redis_batch_fill(&node->batch, items, count);
    send_batch(node);
}

void node_void_batch(struct redis_node *node)
{
    node->void_replies += node->is_batch_sent;
    node->is_batch_sent = false;
    node->batch.items = nullptr;
    node->acknowledged = 0;
    node->early_news.size = 0;
}

void node_renewed(struct redis_node *node, int64_t due_ms)
{
    if (!node->has_lease) node->store.listener->may_have_missed(node->store.lobby);
    node->has_lease = true;
    beat_by(node, due_ms);
    if (node->batch.items)
        send_batch(node);
    else
        note_recovery(node);
}

/* An empty message is a heartbeat's echo, which shows that both connections work. Any other has
 * the number of this node's latest batch as Redis knew it, and then some appends. */
static void on_published(void *owner, struct cn_span message)
{
    struct redis_node *node = owner;
    if (node->health == NODE_CLOSING) return;
    if (message.size == 0) {
        node->silent_ticks = 0;
        return;
    }
    size_t header_size = CN_MIN(strlen(message.data) + 1, message.size);
    struct cn_span appends = {message.data + header_size, message.size - header_size};
    if (node->batch.items && strtoull(message.data, nullptr, 10) == node->batch_number)
        cn_buffer_add(&node->early_news, appends.data, appends.size);
    else
        redis_tell_appends(&node->store, appends);
}

static void disconnect(struct redis_node *node)
{
    node->has_lease = node->is_subscribed = false;
    node->early_news.size = 0;
    redis_link_close(node->subscriber);
    node->subscriber = nullptr;
    redis_client_close(&node->client);
}

static void on_timer_closed(uv_handle_t *timer)
{
    struct redis_node *node = timer->data;
    if (--node->open_timers) return;
    redis_url_finish(&node->client.url);
    redis_batch_finish(&node->batch);
    cn_buffer_finish(&node->running);
    cn_buffer_finish(&node->early_news);
    free(node);
}

static void destroy(struct redis_node *node)
{
    disconnect(node);
    uv_close((uv_handle_t *)&node->ticker, on_timer_closed);
    uv_close((uv_handle_t *)&node->alarm, on_timer_closed);
}

static void begin_failing(struct redis_node *node, const char *reason)
{
    if (strncmp(reason, node->reason, sizeof node->reason - 1) != 0)
        log_note("cannot use Redis at %s: %s", node->client.url.shown, reason);
    snprintf(node->reason, sizeof node->reason, "%s", reason);
    node->health = NODE_FAILING;
    node->store.listener->failing(node->store.lobby, true);
}

static void on_lost(void *owner, const char *reason)
{
    struct redis_node *node = owner;
    if (node->health == NODE_STARTING)
        log_fatal("cannot use Redis at %s: %s", node->client.url.shown, reason);
    if (node->health == NODE_CLOSING) {
        destroy(node);
        return;
    }
    bool deserves_retry = node->health == NODE_WELL && node->silent_ticks <= SILENT_TICKS_MAX;
    if (deserves_retry) {
        log_note("reconnecting to Redis at %s: %s", node->client.url.shown, reason);
        node->health = NODE_RETRYING;
    } else {
        begin_failing(node, reason);
    }
    disconnect(node);
    uv_timer_start(&node->alarm, on_alarm, deserves_retry ? 0 : RETRY_MS, 0);
}

static void on_client_lost(struct redis_client *client, const char *reason)
{
    on_lost(CN_CONTAINER_OF(client, struct redis_node, client), reason);
}

static void on_subscribed(void *data, const redisReply *reply)
{
    struct redis_node *node = data;
    node->is_subscribed = reply != nullptr;
    node_beat(node);
}

static void on_client_ready(struct redis_client *client)
{
    static const struct redis_link_listener listener = {on_lost, on_published};
    struct redis_node *node = CN_CONTAINER_OF(client, struct redis_node, client);
    node->subscriber = redis_link_open(client->loop, &client->url, &listener, node);
    redis_link_say(node->subscriber, (const char *[]){"SUBSCRIBE", node->channel, nullptr},
                   (struct redis_handler){on_subscribed, node, "it refused a subscription"});
}

static void connect_to_redis(struct redis_node *node)
{
    node->silent_ticks = 0;
    redis_client_open(&node->client);
}

static void on_tick(uv_timer_t *ticker)
{
    struct redis_node *node = ticker->data;
    if (node->client.link && ++node->silent_ticks > SILENT_TICKS_MAX)
        on_lost(node, "it does not answer");
    else
        node_beat(node);
}

static void start(struct store *store)
{
    struct redis_node *node = node_of(store);
    connect_to_redis(node);
    uv_update_time(node->client.loop);
    uv_timer_start(&node->ticker, on_tick, TICK_MS, TICK_MS);
    while (node->health == NODE_STARTING) uv_run(node->client.loop, UV_RUN_ONCE);
    node->next_batch_pause_ms = node->paused_until_ms;
}

static void on_left(void *data, const redisReply *reply)
{
    if (reply) destroy(data);
}

static void on_leave_overdue(uv_timer_t *alarm)
{
    destroy(alarm->data);
}

static void close_store(struct store *store)
{
    struct redis_node *node = node_of(store);
    node->health = NODE_CLOSING;
    if (!node->has_lease) {
        destroy(node);
        return;
    }
    node->has_lease = false;
    redis_link_abandon_replies(node->client.link);
    struct redis_command command = node_call(node, SCRIPT_LEAVE);
    redis_link_send(node->client.link, &command, (struct redis_handler){on_left, node, nullptr});
    uv_timer_stop(&node->ticker);
    uv_timer_start(&node->alarm, on_leave_overdue, LEAVE_MS_MAX, 0);
}

struct store *redis_store_create(uv_loop_t *loop, struct context *context, const char *url,
                                 bool accepts_risk, int64_t keep_ms)
{
    static const struct store_ops ops = {start,       commit,    node_read,
                                         close_store, node_list, node_match};
    struct redis_node *node =
        CN_NEW(struct redis_node, .store = {&ops, .is_shared = true, .context = context},
               .client = {loop, .accepts_risk = accepts_risk, on_client_ready, on_client_lost},
               .open_timers = 2, .keep_ms = keep_ms, .disk_bytes_max = context->limits.disk_bytes);
    const char *fault = redis_url_parse(&node->client.url, url);
    if (fault) log_fatal("--redis: %s", fault);
    snprintf(node->channel, sizeof node->channel, "connectn:%s", secret_new_id().text);
    uv_timer_init(loop, &node->ticker);
    uv_timer_init(loop, &node->alarm);
    node->ticker.data = node->alarm.data = node;
    return &node->store;
}
