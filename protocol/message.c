#include "protocol/message.h"

static const char *const reply_types[] = {
    [CN_MESSAGE_WELCOME] = "welcome", [CN_MESSAGE_OK] = "ok",
    [CN_MESSAGE_ERROR] = "error",     [CN_MESSAGE_PONG] = "pong",
    [CN_MESSAGE_JOINED] = "joined",   [CN_MESSAGE_SYNCED] = "synced",
};
static const struct cn_words reply_words = CN_WORDS(reply_types);

/* One bad value spoils the line, so the readers below note it here and carry on. */
struct reader {
    const cJSON *object;
    bool failed;
};

static const cJSON *member(const struct reader *in, const char *key)
{
    /* cJSON's own lookup calls strcmp on every key; the first letter rules out most. */
    for (const cJSON *value = in->object->child; value; value = value->next)
        if (value->string[0] == key[0] && strcmp(value->string, key) == 0)
            return cJSON_IsNull(value) ? nullptr : value;
    return nullptr;
}

static int64_t to_whole(struct reader *in, const cJSON *value, int64_t min, int64_t max)
{
    if (!value) return 0;
    if (cn_json_is_whole(value) && value->valuedouble >= (double)min &&
        value->valuedouble <= (double)max)
        return (int64_t)value->valuedouble;
    in->failed = true;
    return 0;
}

static uint32_t to_count(struct reader *in, const cJSON *value)
{
    return (uint32_t)to_whole(in, value, 0, UINT32_MAX);
}

static int64_t to_signed(struct reader *in, const cJSON *value)
{
    return to_whole(in, value, -CN_WHOLE_MAX, CN_WHOLE_MAX);
}

static uint32_t count(struct reader *in, const char *key)
{
    return to_count(in, member(in, key));
}

static const char *to_text(const cJSON *value)
{
    return cJSON_IsString(value) ? value->valuestring : "";
}

static const char *text(const struct reader *in, const char *key)
{
    return to_text(member(in, key));
}

/* The first item of a list that has at most one for each seat, or null. */
static const cJSON *seat_list(struct reader *in, const char *key)
{
    const cJSON *list = member(in, key);
    if (!list) return nullptr;
    if (cJSON_IsArray(list) && cJSON_GetArraySize(list) <= CN_SEATS_MAX) return list->child;
    in->failed = true;
    return nullptr;
}

static bool is_known_rule(cJSON rule)
{
    rule.next = nullptr;
    struct cn_asked_rules asked;
    bool is_known = cn_rules_read(&(cJSON){.type = cJSON_Object, .child = &rule}, &asked,
                                  &(struct cn_refusal){});
    cn_asked_rules_finish(&asked);
    return is_known;
}

/* The reader of rules is strict, so it is shown only those that it knows. */
static const struct cn_rules *read_rules(struct reader *in, struct cn_event_space *space)
{
    cJSON *known = cn_must(cJSON_CreateObject());
    const cJSON *given = member(in, "rules");
    in->failed |= !cJSON_IsObject(given);
    for (cJSON *rule = in->failed ? nullptr : given->child; rule; rule = rule->next)
        if (is_known_rule(*rule)) cJSON_AddItemReferenceToObject(known, rule->string, rule);

    struct cn_asked_rules asked;
    in->failed |= !cn_rules_read(known, &asked, &(struct cn_refusal){});
    struct cn_rules *rules = &space->charter.rules;
    space->charter = (struct cn_charter){.rules = asked.rules};
    for (uint32_t i = 0; i < rules->opening_count; i++) space->opening[i] = rules->opening[i];
    rules->opening = space->opening;
    cn_asked_rules_finish(&asked);
    cJSON_Delete(known);
    return rules;
}

static void read_start(struct reader *in, struct cn_event *event, const char **names)
{
    event->start.game = count(in, "game");
    event->start.seats = 0;
    event->start.names = names;
    for (const cJSON *seat = seat_list(in, "players"); seat; seat = seat->next)
        names[event->start.seats++] = to_text(cJSON_GetObjectItem(seat, "name"));
}

static void read_move(struct reader *in, struct cn_event *event)
{
    event->move.ply = count(in, "ply");
    event->move.col = to_signed(in, member(in, "col"));
    event->move.landing = (struct cn_landing){.row = count(in, "row")};
    event->move.win = cJSON_IsTrue(member(in, "win"));
    for (int end = 0; event->move.win && end < 2; end++) {
        const cJSON *cell = cJSON_GetArrayItem(member(in, "line"), end);
        event->move.landing.line[end].col = to_signed(in, cJSON_GetArrayItem(cell, 0));
        event->move.landing.line[end].row = to_count(in, cJSON_GetArrayItem(cell, 1));
    }
}

/* Returns false for a status or an offer that this version does not know. */
static bool read_event(struct reader *in, struct cn_message *message)
{
    struct cn_event *event = &message->event;
    int word = 0;
    event->at_ms = to_signed(in, member(in, "at"));
    switch (event->kind) {
    case CN_EVENT_CREATED:
        read_rules(in, &message->space);
        strncat(message->space.charter.name, message->room, CN_ROOM_NAME_MAX);
        event->created = &message->space.charter;
        break;
    case CN_EVENT_PLAYER:
        word = cn_words_find(&cn_status_words, text(in, "status"));
        event->seat.status = CN_MAX(word, 0);
        event->seat.name = text(in, "name");
        event->seat.holder = (struct cn_holder){};
        break;
    case CN_EVENT_START: read_start(in, event, message->space.names); break;
    case CN_EVENT_MOVE: read_move(in, event); break;
    case CN_EVENT_END:
        event->player = count(in, "winner");
        message->reason = text(in, "reason");
        word = cn_words_find(&cn_reason_words, message->reason);
        event->reason = word < 0 ? CN_REASON_ABANDON : word;
        return true;
    case CN_EVENT_OFFER:
        word = cn_words_find(&cn_offer_words, text(in, "what"));
        event->offer = CN_MAX(word, 0);
        break;
    case CN_EVENT_UNDO: event->undo_ply = count(in, "ply"); break;
    case CN_EVENT_CHAT:
        event->chat.name = text(in, "name");
        event->chat.text = text(in, "text");
        break;
    case CN_EVENT_CLOSED: break;
    }
    return word >= 0;
}

static void read_reply(struct reader *in, struct cn_message *message)
{
    const cJSON *id = member(in, "id");
    if (id) {
        message->id = (struct cn_id){.is_given = true, .text = cJSON_GetStringValue(id)};
        if (!message->id.text) message->id.number = to_signed(in, id);
    }
    switch (message->kind) {
    case CN_MESSAGE_WELCOME:
        message->needs_password = cJSON_IsTrue(member(in, "needs_password"));
        break;
    case CN_MESSAGE_ERROR:
        message->error.code = text(in, "code");
        message->error.text = text(in, "message");
        message->error.retry_ms = count(in, "retry_ms");
        break;
    case CN_MESSAGE_JOINED:
        message->joined.token = text(in, "token");
        message->joined.record = text(in, "record");
        message->joined.rules = read_rules(in, &message->space);
        break;
    case CN_MESSAGE_SYNCED: {
        int phase = cn_words_find(&cn_phase_words, text(in, "phase"));
        message->synced.phase = phase < 0 ? CN_PHASE_WAITING : phase;
        message->synced.ply = count(in, "ply");
        break;
    }
    default: break;
    }
}

static void read_common(struct reader *in, struct cn_message *message)
{
    struct cn_event *event = &message->event;
    message->room = text(in, "room");
    if (cJSON_IsTrue(member(in, "past"))) message->telling = CN_TELL_PAST;
    event->seq = (uint64_t)to_whole(in, member(in, "seq"), 0, CN_WHOLE_MAX);
    event->player = count(in, "player");
    event->next = count(in, "next");
    event->clocks = message->space.clocks;
    for (const cJSON *clock = seat_list(in, "clocks"); clock; clock = clock->next)
        message->space.clocks[event->clock_count++] = to_count(in, clock);
}

bool cn_message_parse(struct cn_span line, struct cn_message *message)
{
    memset(message, 0, offsetof(struct cn_message, space));
    struct cn_refusal ignored;
    if (!cn_json_parse(line, &message->tree, &ignored) || !cJSON_IsObject(message->tree))
        return false;

    struct reader in = {.object = message->tree};
    const char *type = text(&in, "type");
    if (strcmp(type, "replayed") == 0) {
        message->telling = CN_TELL_REPLAYED;
        in.object = member(&in, "event");
        if (!cJSON_IsObject(in.object)) return false;
        type = text(&in, "type");
    }
    read_common(&in, message);

    int event_kind = cn_words_find(&cn_event_words, type);
    if (event_kind >= 0) {
        message->event.kind = event_kind;
        message->kind = read_event(&in, message) ? CN_MESSAGE_EVENT : CN_MESSAGE_OTHER;
    } else {
        int kind = cn_words_find(&reply_words, type);
        message->kind = kind < 0 ? CN_MESSAGE_OTHER : kind;
        if (kind >= 0) read_reply(&in, message);
    }
    return *type && !in.failed;
}

void cn_message_finish(struct cn_message *message)
{
    cJSON_Delete(message->tree);
}

bool cn_message_is_error(const struct cn_message *message, enum cn_error error)
{
    return message->kind == CN_MESSAGE_ERROR &&
           strcmp(message->error.code, cn_error_code(error)) == 0;
}
