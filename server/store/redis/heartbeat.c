/* Keeps the node's lease, and passes on what each heartbeat learns of the cluster. */
#include <inttypes.h>

#include "server/base/log.h"
#include "server/store/redis/node.h"

enum beat_field {
    NOW_US,
    NUMBER,
    WENT_BACK,
    NEWEST,
    RUNNING,
    PAUSES,
    DUE,
    NEXT_DUE_MS,
    USED_BYTES,
    BYTES_MAX
};

/* Redis read its clock at some moment between the call and the reply. Ours is moved only if that
 * proves it wrong, so a reply that was slow to come does not set it back. */
static void take_time(struct redis_node *node, int64_t redis_us)
{
    struct context *context = node->store.context;
    int64_t clock_us = context->read_clock_us();
    int64_t now_us = clock_us + context->epoch_offset_us;
    int64_t latest_us = redis_us + (clock_us - node->beat_sent_us);
    context_set_time(context, CN_MIN(CN_MAX(now_us, redis_us), latest_us));
}

static void take_lapse(struct redis_node *node, bool went_back)
{
    if (went_back) {
        log_note("Redis has gone backwards: it has lost writes that it acknowledged, so games may "
                 "have lost moves; this node's members must connect again");
    } else {
        log_note("the other nodes took this one for dead: its members must connect again");
    }
    node_void_batch(node);
    node->store.listener->lapsed(node->store.lobby);
}

static void take_roster(struct redis_node *node, redisReply *const *fields)
{
    uint64_t number = (uint64_t)fields[NUMBER]->integer, newest = (uint64_t)fields[NEWEST]->integer;
    struct cn_buffer running = {};
    for (size_t i = 0; i < fields[RUNNING]->elements; i++)
        cn_buffer_add(&running, &(uint64_t){(uint64_t)fields[RUNNING]->element[i]->integer},
                      sizeof(uint64_t));
    bool is_same = number == node->number && newest == node->newest &&
                   running.size == node->running.size &&
                   memcmp(cn_buffer_text(&running), node->running.data, running.size) == 0;
    cn_buffer_finish(&node->running);
    node->running = running;
    if (is_same) return;

    node->number = number;
    node->newest = newest;
    struct roster roster = {number, newest, (const uint64_t *)running.data,
                            fields[RUNNING]->elements};
    log_note("this is node %" PRIu64 ", with %zu running", number, roster.count);
    node->store.listener->roster_changed(node->store.lobby, &roster);
}

static void take_pauses(struct redis_node *node, const redisReply *times)
{
    for (size_t i = 0; i + 1 < times->elements; i += 2) {
        node->paused_until_ms = times->element[i + 1]->integer;
        node->store.listener->paused(node->store.lobby, times->element[i]->integer,
                                     node->paused_until_ms);
    }
}

/* Redis's memory stands in for the disk, so that new rooms stop before games in play must. */
static void take_memory(struct redis_node *node, size_t used_bytes, size_t bytes_max)
{
    struct context *context = node->store.context;
    context->disk_bytes = used_bytes;
    context->limits.disk_bytes = CN_MIN(node->disk_bytes_max, bytes_max ? bytes_max : SIZE_MAX);
}

static void on_beat(void *data, const redisReply *reply)
{
    struct redis_node *node = data;
    node->is_beating = false;
    if (!reply) return;

    redisReply *const *fields = reply->element;
    take_time(node, fields[NOW_US]->integer);
    bool went_back = fields[WENT_BACK]->integer;
    if (went_back || (node->number && node->number != (uint64_t)fields[NUMBER]->integer))
        take_lapse(node, went_back);
    take_roster(node, fields);
    take_pauses(node, fields[PAUSES]);
    take_memory(node, (size_t)fields[USED_BYTES]->integer, (size_t)fields[BYTES_MAX]->integer);
    for (size_t i = 0; i < fields[DUE]->elements; i++)
        node->store.listener->due(node->store.lobby, fields[DUE]->element[i]->str);
    node_renewed(node, redis_unpack_ms(fields[NEXT_DUE_MS]));
}

void node_beat(struct redis_node *node)
{
    if (node->is_beating || !node->is_subscribed) return;
    node->is_beating = true;
    node->beat_sent_us = node->store.context->read_clock_us();
    struct redis_command command = node_call(node, SCRIPT_HEARTBEAT);
    redis_command_add_number(&command, (int64_t)node->acknowledged);
    redis_command_add_number(&command, node->paused_until_ms);
    redis_link_send(node->client.link, &command, (struct redis_handler){on_beat, node, nullptr});
}
