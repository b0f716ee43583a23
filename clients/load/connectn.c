/* ConnectN's own protocol, over TCP and over WebSocket. */
#include "clients/load/websocket.h"
#include "protocol/message.h"
#include "protocol/text.h"

enum { JOIN_ID = 1, LEAVE_ID };

/* Returns where the request starts, for end_request(). */
CN_INLINE size_t begin_request(struct cn_member *member, const char *type)
{
    size_t start = member->link.out.size;
    cn_json_begin(&member->link.out, type);
    return start;
}

static void end_request(struct cn_member *member, size_t start)
{
    struct cn_buffer *out = &member->link.out;
    cn_buffer_add_text(out, "}");
    if (member->is_upgraded)
        cn_websocket_wrap(out, start, CN_WEBSOCKET_TEXT);
    else
        cn_buffer_add_text(out, "\n");
}

static void join(struct cn_member *member)
{
    const struct cn_plan *plan = member->load->plan;
    struct cn_buffer *out = &member->link.out;
    size_t start = begin_request(member, "join");
    cn_buffer_printf(out, ",\"room\":\"%s%u\",\"name\":\"p%u\"", plan->room_prefix, member->room,
                     member->index);
    cn_json_put_whole(out, "id", JOIN_ID);
    if (cn_member_plays(member)) {
        cn_json_put_raw(out, "rules", "{");
        cn_json_put_whole(out, "n", CN_LOAD_N);
        if (plan->burst > 1) cn_json_put_word(out, "mode", "open");
        cn_buffer_add_text(out, "}");
    } else {
        cn_json_put_flag(out, "spectate", true);
    }
    end_request(member, start);
}

static void greet(struct cn_member *member)
{
    const char *password = member->load->plan->password;
    if (password) {
        size_t start = begin_request(member, "hello");
        cn_json_put_text(&member->link.out, "password", password);
        end_request(member, start);
    }
    join(member);
}

static void move(struct cn_member *member, uint32_t, int col)
{
    size_t start = begin_request(member, "insert");
    cn_json_put_whole(&member->link.out, "col", col);
    end_request(member, start);
}

static void leave(struct cn_member *member)
{
    size_t start = begin_request(member, "leave");
    cn_json_put_whole(&member->link.out, "id", LEAVE_ID);
    end_request(member, start);
}

static void take_error(struct cn_member *member, const struct cn_message *message)
{
    if (message->id.number == JOIN_ID && cn_message_is_error(message, CN_ERR_RATE_LIMITED)) {
        cn_member_put_off(member, message->error.retry_ms / 1000.0);
        return;
    }
    const char *advice = "";
    if (cn_message_is_error(message, CN_ERR_TOO_MANY_CONNECTIONS))
        advice = "\nAsk for less, raise that limit, or start the server with --no-limits.";
    if (cn_message_is_error(message, CN_ERR_UNAUTHORIZED))
        advice = "\nGive the server's password with --password-file.";

    const char *code = message->error.code;
    const char *text = message->error.text;
    bool is_safe_to_show = cn_text_length(code) >= 0 && cn_text_length(text) >= 0;
    cn_member_fail(member, "%s: %s%s", is_safe_to_show ? code : cn_text_quote(code).text,
                   is_safe_to_show ? text : cn_text_quote(text).text, advice);
}

static void take_message(struct cn_member *member, const struct cn_message *message)
{
    if (member->load->phase == CN_LOAD_LEAVING) {
        if (message->id.number == LEAVE_ID) cn_member_left(member);
    } else if (message->kind == CN_MESSAGE_WELCOME && member->is_upgraded) {
        greet(member);
    } else if (message->kind == CN_MESSAGE_JOINED) {
        cn_member_seated(member, message->event.player);
    } else if (message->kind == CN_MESSAGE_ERROR) {
        take_error(member, message);
    } else if (message->kind == CN_MESSAGE_EVENT && message->event.kind == CN_EVENT_START) {
        cn_member_started(member);
    } else if (message->kind == CN_MESSAGE_EVENT && message->event.kind == CN_EVENT_END) {
        cn_member_fail(member, "the game ended early, by %s", cn_text_quote(message->reason).text);
    }
}

static void read_in_full(struct cn_member *member, struct cn_span line)
{
    struct cn_message message;
    if (cn_message_parse(line, &message))
        take_message(member, &message);
    else
        cn_member_puzzled(member, "this is not the game port, or the line is damaged", line);
    cn_message_finish(&message);
}

CN_INLINE void read_line(struct cn_member *member, struct cn_span line)
{
    if (cn_scan_past(line, "\"type\":\"move\"", &member->offsets[CN_SCANNED_TYPE]))
        cn_scan_move(member, line);
    else
        read_in_full(member, line);
}

static void read_lines(struct cn_member *member, struct cn_span *input)
{
    cn_scan_lines(member, input, read_line);
}

const struct cn_dialect cn_tcp_dialect = {
    .name = "connectn",
    .columns = CN_LOAD_COLUMNS,
    .announces_start = true,
    .greet = greet,
    .join_again = join,
    .move = move,
    .leave = leave,
    .read = read_lines,
};

static void upgrade(struct cn_member *member)
{
    cn_websocket_upgrade(member, "/ws");
}

static void leave_if_upgraded(struct cn_member *member)
{
    if (member->is_upgraded)
        leave(member);
    else
        cn_member_left(member);
}

static void read_frames(struct cn_member *member, struct cn_span *input)
{
    cn_websocket_read(member, input, read_line);
}

const struct cn_dialect cn_websocket_dialect = {
    .name = "connectn-ws",
    .columns = CN_LOAD_COLUMNS,
    .announces_start = true,
    .greet = upgrade,
    .join_again = join,
    .move = move,
    .leave = leave_if_upgraded,
    .read = read_frames,
};
