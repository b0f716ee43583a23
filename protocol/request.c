#include "protocol/request.h"

#include <math.h>
#include <stdio.h>

#include "protocol/text.h"

static const char *const field_keys[CN_FIELD_COUNT] = {
    [CN_FIELD_TYPE] = "type",
    [CN_FIELD_COL] = "col",
    [CN_FIELD_ID] = "id",
    [CN_FIELD_ROOM] = "room",
    [CN_FIELD_AFTER] = "after",
    [CN_FIELD_PLAYER] = "player",
    [CN_FIELD_NAME] = "name",
    [CN_FIELD_RULES] = "rules",
    [CN_FIELD_PASSWORD] = "password",
    [CN_FIELD_SPECTATE] = "spectate",
    [CN_FIELD_TOKEN] = "token",
    [CN_FIELD_SINCE] = "since",
    [CN_FIELD_WHAT] = "what",
    [CN_FIELD_TEXT] = "text",
    [CN_FIELD_LEVEL] = "level",
    [CN_FIELD_LIMIT] = "limit",
    [CN_FIELD_RECORD] = "record",
    [CN_FIELD_TIMEOUT] = "timeout",
};
static const struct cn_words field_words = CN_WORDS(field_keys);

static const char *const types[] = {
#define X(name, type, required, optional) type,
    CN_REQUESTS(X)
#undef X
};
const struct cn_words cn_request_words = CN_WORDS(types);

static const struct {
    unsigned required, allowed;
} fields_of[] = {
#define X(name, type, required, optional) \
    {required, CN_FIELD(TYPE) | CN_FIELD(ID) | (required) | (optional)},
    CN_REQUESTS(X)
#undef X
};

static bool bad_request(struct cn_refusal *refusal, const char *message)
{
    return cn_refuse_saying(refusal, CN_ERR_BAD_REQUEST, "%s", message);
}

static bool read_id(const cJSON *value, struct cn_id *id, struct cn_refusal *refusal)
{
    if (cJSON_IsString(value) && strlen(value->valuestring) <= CN_ID_BYTES_MAX)
        *id = (struct cn_id){.is_given = true, .text = value->valuestring};
    else if (cn_json_is_whole(value) && fabs(value->valuedouble) <= CN_WHOLE_MAX)
        *id = (struct cn_id){.is_given = true, .number = (int64_t)value->valuedouble};
    return id->is_given || bad_request(refusal, "id must be a whole number within +-(2^53-1), or a "
                                                "string of up to 64 bytes");
}

static bool read_col(const cJSON *value, int64_t *col, struct cn_refusal *refusal)
{
    if (!cn_json_is_whole(value)) return bad_request(refusal, "col must be a whole number");
    if (fabs(value->valuedouble) > CN_WHOLE_MAX)
        return cn_refuse_saying(refusal, CN_ERR_BAD_COLUMN,
                                "col must lie within +-9007199254740991: pick a nearer column");
    *col = (int64_t)value->valuedouble;
    return true;
}

static bool read_seq(const cJSON *value, uint64_t *seq, struct cn_refusal *refusal)
{
    int64_t number = 0;
    bool valid = cn_json_whole(value, 0, CN_WHOLE_MAX, &number, refusal);
    *seq = (uint64_t)number;
    return valid;
}

static bool read_string(const cJSON *value, const char **text, struct cn_refusal *refusal)
{
    *text = cJSON_GetStringValue(value);
    return *text ||
           cn_refuse_saying(refusal, CN_ERR_BAD_REQUEST, "%s must be a string", value->string);
}

static bool read_lower(cJSON *value, const char **text, struct cn_refusal *refusal)
{
    if (cJSON_IsString(value)) cn_text_lower(value->valuestring);
    return read_string(value, text, refusal);
}

static bool read_room(cJSON *value, const char **room, struct cn_refusal *refusal)
{
    const char *name;
    if (!read_lower(value, &name, refusal)) return false;
    if (!cn_is_room_name(name))
        return bad_request(refusal, "room must be 1 to 64 letters, digits, '-', '_' or '.'");
    *room = name;
    return true;
}

static bool read_prose(const cJSON *value, int characters_max, const char **text,
                       struct cn_refusal *refusal)
{
    if (!read_string(value, text, refusal)) return false;
    ssize_t length = cn_text_length(*text);
    if (length < 0)
        return cn_refuse_saying(refusal, CN_ERR_BAD_REQUEST,
                                "%s must be UTF-8 with no control character", value->string);
    return (length >= 1 && length <= characters_max) ||
           cn_refuse_saying(refusal, CN_ERR_BAD_REQUEST, "%s must be 1 to %d characters, not %zd",
                            value->string, characters_max, length);
}

static bool read_password(const cJSON *value, const char **password, struct cn_refusal *refusal)
{
    if (!read_string(value, password, refusal)) return false;
    return (**password && strlen(*password) <= CN_PASSWORD_BYTES_MAX) ||
           cn_refuse_saying(refusal, CN_ERR_BAD_REQUEST,
                            "password must be 1 to %zu bytes: leave it out for none",
                            CN_PASSWORD_BYTES_MAX);
}

static bool read_limit(const cJSON *value, uint32_t *limit, struct cn_refusal *refusal)
{
    if (!cn_json_is_whole(value) || value->valuedouble < 1)
        return bad_request(refusal, "limit must be a whole number, 1 or more");
    *limit = (uint32_t)fmin(value->valuedouble, CN_LISTING_MAX);
    return true;
}

static bool read_field(enum cn_field field, cJSON *value, struct cn_request *request,
                       struct cn_refusal *refusal)
{
    int choice = 0;
    bool valid = true;
    switch (field) {
    case CN_FIELD_COL: return read_col(value, &request->move.col, refusal);
    case CN_FIELD_ID: return read_id(value, &request->id, refusal);
    case CN_FIELD_ROOM: return read_room(value, &request->room, refusal);
    case CN_FIELD_AFTER:
        if (request->kind == CN_REQUEST_ROOMS)
            return read_lower(value, &request->after_room, refusal);
        request->move.has_after = true;
        return read_seq(value, &request->move.after, refusal);
    case CN_FIELD_PLAYER:
        return cn_json_count(value, 1, CN_PLAYER_MAX, &request->move.as_player, refusal);
    case CN_FIELD_NAME: return read_prose(value, CN_NAME_CHARACTERS_MAX, &request->name, refusal);
    case CN_FIELD_RULES: return cn_rules_read(value, &request->asked, refusal);
    case CN_FIELD_PASSWORD: return read_password(value, &request->password, refusal);
    case CN_FIELD_SPECTATE: return cn_json_flag(value, &request->spectate, refusal);
    case CN_FIELD_TOKEN: return read_lower(value, &request->token, refusal);
    case CN_FIELD_SINCE: return read_seq(value, &request->since, refusal);
    case CN_FIELD_TEXT: return read_prose(value, CN_CHAT_CHARACTERS_MAX, &request->text, refusal);
    case CN_FIELD_LIMIT: return read_limit(value, &request->limit, refusal);
    case CN_FIELD_RECORD: return read_lower(value, &request->record, refusal);
    case CN_FIELD_TIMEOUT: return cn_json_seconds(value, 1, &request->timeout_ms, refusal);
    case CN_FIELD_WHAT:
        valid = cn_json_choice(value, &cn_offer_words, &choice, refusal);
        request->offer = choice;
        break;
    case CN_FIELD_LEVEL:
        valid = cn_json_choice(value, &cn_level_words, &choice, refusal);
        request->level = choice;
        break;
    case CN_FIELD_TYPE:
    case CN_FIELD_COUNT: break;
    }
    return valid;
}

static bool read_kind(const cJSON *object, enum cn_request_kind *kind, struct cn_refusal *refusal)
{
    if (!cJSON_IsObject(object))
        return bad_request(refusal, "a request is a JSON object, such as {\"type\":\"rooms\"}");
    const cJSON *member = object->child;
    while (member && cn_words_find(&field_words, member->string) != CN_FIELD_TYPE)
        member = member->next;
    const char *type = member ? member->valuestring : nullptr;
    int index = type ? cn_words_find(&cn_request_words, type) : -1;
    *kind = index;
    if (index >= 0) return true;

    struct cn_buffer known = {};
    cn_words_join(&known, &cn_request_words, ~0U);
    if (type) {
        cn_refuse_saying(refusal, CN_ERR_UNKNOWN_TYPE, "unknown type %s: use %s",
                         cn_text_quote(type).text, cn_buffer_text(&known));
    } else {
        cn_refuse_saying(refusal, CN_ERR_BAD_REQUEST, "a request needs a type, as a string: %s",
                         cn_buffer_text(&known));
    }
    cn_buffer_finish(&known);
    return false;
}

static bool check_join(const struct cn_request *join, struct cn_refusal *refusal)
{
    if (join->token && join->spectate)
        return bad_request(refusal, "a token takes back a seat: leave out token or spectate");
    if (join->room) return true;

    const char *named_only = join->token                              ? "token"
                             : join->spectate                         ? "spectate"
                             : join->password                         ? "password"
                             : join->asked.rules.mode == CN_MODE_OPEN ? "open mode"
                                                                      : nullptr;
    return !named_only ||
           cn_refuse_saying(refusal, CN_ERR_BAD_REQUEST, "%s needs a room: name one", named_only);
}

static bool read_fields(struct cn_request *request, struct cn_refusal *refusal)
{
    if (!read_kind(request->tree, &request->kind, refusal)) return false;
    const char *type = types[request->kind];
    cJSON *values[CN_FIELD_COUNT] = {};
    if (!cn_json_members(request->tree, type, &field_words, fields_of[request->kind].allowed,
                         values, refusal))
        return false;

    for (unsigned rest = fields_of[request->kind].allowed; rest; rest &= rest - 1) {
        enum cn_field field = __builtin_ctz(rest);
        if (!values[field]) continue;
        if (!read_field(field, values[field], request, refusal)) return false;
        request->given |= 1U << field;
    }
    unsigned missing = fields_of[request->kind].required & ~request->given;
    if (missing)
        return cn_refuse_saying(refusal, CN_ERR_BAD_REQUEST, "%s needs %s: add it", type,
                                field_keys[__builtin_ctz(missing)]);
    return request->kind != CN_REQUEST_JOIN || check_join(request, refusal);
}

/* So that the error for a bad request can still say which one it answers. */
static bool salvage_labels(struct cn_request *request)
{
    struct cn_refusal ignored;
    cJSON *id = cJSON_GetObjectItem(request->tree, "id");
    cJSON *room = cJSON_GetObjectItem(request->tree, "room");
    if (id) read_id(id, &request->id, &ignored);
    if (room) read_room(room, &request->room, &ignored);
    return false;
}

static void init_request(struct cn_request *request, cJSON *tree)
{
    static const struct cn_request blank = {.level = CN_LEVEL_NORMAL, .limit = CN_LISTING_DEFAULT};
    *request = blank;
    request->asked.rules = cn_default_rules;
    request->tree = tree;
}

bool cn_request_read(cJSON *tree, struct cn_request *request, struct cn_refusal *refusal)
{
    init_request(request, tree);
    return read_fields(request, refusal) || salvage_labels(request);
}

bool cn_request_parse(struct cn_span line, struct cn_request *request, struct cn_refusal *refusal)
{
    cJSON *tree;
    if (cn_json_parse(line, &tree, refusal)) return cn_request_read(tree, request, refusal);
    init_request(request, tree);
    return salvage_labels(request);
}

void cn_request_finish(struct cn_request *request)
{
    cn_asked_rules_finish(&request->asked);
    cJSON_Delete(request->tree);
}
