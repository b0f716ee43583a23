/* Whatever two people type into one room, each line of their screens is text that fits. */
#include <stdlib.h>

#include "protocol/text.h"
#include "protocol/typed/answer.h"
#include "protocol/typed/line.h"
#include "protocol/typed/options.h"
#include "protocol/typed/view.h"
#include "tests/fuzz/fuzz.h"

struct game {
    struct cn_room room;
    struct cn_log log;
    struct cn_position told;
    struct cn_view view;
    struct cn_scene scene;
    struct cn_screen screen;
    uint32_t typist;
};

static enum cn_error join(const struct cn_referee *referee, const struct cn_request *request)
{
    if (referee->room->seq == 0) {
        enum cn_error error = cn_rules_check(&request->asked.rules);
        if (error) return error;
        cn_referee_create(referee,
                          &(struct cn_charter){.name = "r", .rules = request->asked.rules});
        cn_referee_seat(referee, nullptr, &(struct cn_holder){});
    }
    return cn_referee_seat(referee, request->name, &(struct cn_holder){});
}

static enum cn_error decide(struct game *game, const struct cn_request *request)
{
    struct cn_referee referee = {&game->room, &game->log, 1};
    if (request->kind == CN_REQUEST_JOIN || request->name) return join(&referee, request);
    uint32_t player = game->room.turn ? game->room.turn : 1 + game->typist++ % 2;
    if (!cn_room_seat(&game->room, player)) return CN_ERR_NOT_IN_ROOM;

    switch (request->kind) {
    case CN_REQUEST_INSERT:
        return cn_referee_insert(&referee, player, &request->move, &(struct cn_placement){});
    case CN_REQUEST_RESIGN: return cn_referee_resign(&referee, player);
    case CN_REQUEST_CHAT: return cn_referee_chat(&referee, player, nullptr, request->text);
    case CN_REQUEST_LEAVE: cn_referee_leave(&referee, player); return CN_OK;
    case CN_REQUEST_OFFER:
        return cn_referee_offer(&referee, cn_room_player_after(&game->room, game->typist++ % 2),
                                request->offer);
    default: return CN_OK;
    }
}

static bool run_request(struct game *game, cJSON *tree, struct cn_refusal *refusal)
{
    struct cn_request request;
    bool is_done = cn_request_read(tree, &request, refusal);
    enum cn_error error = is_done ? decide(game, &request) : CN_OK;
    cn_request_finish(&request);
    return error ? cn_refuse(refusal, error) : is_done;
}

static void type(struct game *game, char *line)
{
    struct cn_command command;
    struct cn_refusal refusal;
    if (!cn_command_read(line, "r", &command, &refusal) ||
        (command.action == CN_ACTION_REQUEST && !run_request(game, command.request, &refusal))) {
        cn_answer_write(
            &game->screen,
            &(struct cn_reply){CN_REPLY_ERROR, {.text = command.name}, .refusal = &refusal});
        return;
    }
    if (game->room.seq == 0) return;
    while (game->told.seq < game->log.seq) {
        struct cn_event event;
        struct cn_event_space space;
        cn_log_read(&game->log, &game->told, &event, &space);
        cn_view_tell(&game->view, &event, &game->scene, &game->screen);
    }
    cn_view_refresh(&game->view, &game->scene, &game->screen);
    if (command.action == CN_ACTION_WHO) cn_rules_explain(&game->screen, &game->room.charter.rules);
    if (command.action == CN_ACTION_BOARD)
        cn_view_look(&game->view, &command.spot, &game->scene, &game->screen);
}

static void check_lines(struct cn_buffer *output)
{
    char *rest = cn_buffer_text(output);
    assert(strlen(rest) == output->size);
    for (const char *line; (line = strsep(&rest, "\n"));)
        assert(cn_text_length(line) >= 0 && cn_text_columns(line) <= CN_SCREEN_COLUMNS);
    output->size = 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct cn_buffer text = {}, output = {};
    struct game game = {.scene = {&game.room, .viewer = 1}, .screen = {&output}};
    struct cn_framer framer = {};
    for (struct cn_span input = {(const char *)data, size}; input.size;) {
        struct cn_frame frame = cn_framer_next(&framer, &input);
        if (frame.kind != CN_FRAME_LINE) continue;
        char *line = cn_line_edit(frame.text, &text);
        if (*line) type(&game, line);
        check_lines(&output);
    }
    cn_framer_finish(&framer);
    cn_room_finish(&game.room);
    cn_log_finish(&game.log);
    cn_buffer_finish(&text);
    cn_buffer_finish(&output);
    return 0;
}
