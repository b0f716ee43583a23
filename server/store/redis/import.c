#include "server/store/redis/import.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "core/base/memory.h"
#include "server/base/log.h"
#include "server/store/archive.h"
#include "server/store/redis/batch.h"
#include "server/store/redis/client.h"

constexpr size_t UNANSWERED_BYTES_MAX = 1 << 20; /* Rooms that are sent together share a sync. */
constexpr int PATIENCE_MS = 30 * 1000;

/* The first four are lua/import.lua's answers. */
enum import_outcome { IMPORTED, ALREADY_THERE, NAME_TAKEN, DIFFERS, DAMAGED, EXPIRED, OUTCOMES };

struct import {
    uv_loop_t loop;
    uv_timer_t patience;
    struct redis_client client;
    bool is_ready;
    int64_t keep_ms;
    size_t unanswered_bytes;
    size_t counts[OUTCOMES];
};

struct sent_room {
    struct import *import;
    size_t size;
    char name[CN_ROOM_NAME_MAX + 1];
};

static void on_lost(struct redis_client *client, const char *reason)
{
    log_fatal("cannot use Redis at %s: %s", client->url.shown, reason);
}

static void on_silence(uv_timer_t *patience)
{
    on_lost(&CN_CONTAINER_OF(patience, struct import, patience)->client, "it does not answer");
}

static void on_ready(struct redis_client *client)
{
    CN_CONTAINER_OF(client, struct import, client)->is_ready = true;
}

static void await_redis(struct import *import, size_t unanswered_bytes_max)
{
    while (!import->is_ready || import->unanswered_bytes > unanswered_bytes_max) {
        uv_update_time(&import->loop);
        uv_timer_start(&import->patience, on_silence, PATIENCE_MS, 0);
        uv_run(&import->loop, UV_RUN_ONCE);
    }
}

static void on_answer(void *data, const redisReply *reply)
{
    struct sent_room *room = data;
    enum import_outcome outcome = (enum import_outcome)reply->integer;
    if (outcome == NAME_TAKEN)
        log_note("room %s was left out: a live room in Redis has its name", room->name);
    if (outcome == DIFFERS)
        log_note("room %s was left out: its record in Redis has other events", room->name);
    room->import->counts[outcome]++;
    room->import->unanswered_bytes -= room->size;
    free(room);
}

static void send_room(struct import *import, const struct cn_room *room, struct cn_span log,
                      int64_t keep_ms)
{
    struct cn_buffer entry = {};
    redis_pack_entry(&entry, room);
    struct redis_command command = redis_client_call(&import->client, SCRIPT_IMPORT);
    redis_command_add_text(&command, room->charter.name);
    redis_command_add_text(&command, room->charter.record);
    redis_command_add(&command, log);
    redis_command_add(&command, (struct cn_span){entry.data, entry.size});
    redis_command_add_number(&command, redis_pack_ms(keep_ms));
    cn_buffer_finish(&entry);

    struct sent_room *sent = CN_NEW(struct sent_room, import, .size = command.words.size);
    memcpy(sent->name, room->charter.name, sizeof sent->name);
    import->unanswered_bytes += sent->size;
    redis_link_send(import->client.link, &command,
                    (struct redis_handler){on_answer, sent, nullptr});
    await_redis(import, UNANSWERED_BYTES_MAX);
}

/* How much longer the room's record is to be kept. */
static int64_t time_to_keep_ms(const struct import *import, const struct archived_room *archived)
{
    if (import->keep_ms == CN_NEVER || archived->closed_at_ms == CN_NEVER) return CN_NEVER;
    return import->keep_ms - ((int64_t)time(nullptr) * 1000 - archived->closed_at_ms);
}

static void visit(void *visitor, const struct archived_room *archived)
{
    struct import *import = visitor;
    struct cn_room room = {};
    struct cn_log log = {};
    int64_t keep_ms = time_to_keep_ms(import, archived);
    if (keep_ms <= 0) {
        import->counts[EXPIRED]++;
    } else if (cn_room_load(&room, &log, archived->log.data, archived->log.size) && room.seq &&
               log.bytes.size == archived->log.size) {
        send_room(import, &room, archived->log, keep_ms);
    } else {
        log_note("record %s was left out: it is damaged", archived->record);
        import->counts[DAMAGED]++;
    }
    cn_room_finish(&room);
    cn_log_finish(&log);
}

bool redis_import(const char *path, const char *url, bool accepts_risk, int64_t keep_ms)
{
    struct import import = {
        .client = {&import.loop, .accepts_risk = accepts_risk, on_ready, on_lost},
        .keep_ms = keep_ms,
    };
    const char *fault = redis_url_parse(&import.client.url, url);
    if (fault) log_fatal("--redis: %s", fault);
    struct archive *archive;
    if (!archive_open(&archive, path, ARCHIVE_MUST_EXIST))
        log_fatal("cannot import %s: %s", path, archive_error(archive));

    uv_loop_init(&import.loop);
    uv_timer_init(&import.loop, &import.patience);
    redis_client_open(&import.client);
    await_redis(&import, 0);
    if (!archive_walk(archive, ARCHIVE_ALL_ROOMS, visit, &import))
        log_fatal("cannot import all of %s: %s", path, archive_error(archive));
    await_redis(&import, 0);

    archive_close(archive);
    redis_client_close(&import.client);
    uv_close((uv_handle_t *)&import.patience, nullptr);
    uv_run(&import.loop, UV_RUN_DEFAULT);
    uv_loop_close(&import.loop);
    redis_url_finish(&import.client.url);

    const size_t *counts = import.counts;
    size_t left_out = counts[NAME_TAKEN] + counts[DIFFERS] + counts[DAMAGED];
    printf("rooms: %zu imported, %zu already there, %zu too old to keep, %zu left out\n",
           counts[IMPORTED], counts[ALREADY_THERE], counts[EXPIRED], left_out);
    return left_out == 0;
}
