/* What a person may type. One table drives parsing, `help` and the hint for a misspelt word. */
#ifndef CN_PROTOCOL_TYPED_COMMAND_H
#define CN_PROTOCOL_TYPED_COMMAND_H
#include "protocol/request.h"
#include "protocol/typed/screen.h"

enum cn_action {
    CN_ACTION_REQUEST, /* The rest concern only the connection's own screen. */
    CN_ACTION_BOARD,
    CN_ACTION_RETURN, /* To a room that the typist is in already. */
    CN_ACTION_WHO,
    CN_ACTION_COLOR,
    CN_ACTION_HELP,
    CN_ACTION_QUIT,
};

/* A place on the board that somebody asks to see. */
struct cn_spot {
    bool has_col, has_row;
    int64_t col;
    uint32_t row;
};

struct cn_command {
    const char *name; /* Null if the line names no command. */
    enum cn_action action;
    union {
        /* For cn_request_read(), which takes it over. Its `id` is `name`, so that a reply can
         * be worded to suit the command. */
        cJSON *request;
        struct cn_spot spot;
        bool has_color;
    };
};

/* Reads a line from cn_line_edit() that is not empty, and cuts it up. `room` is the one that the
 * typist is at, or null. After a refusal, only `name` is set. */
[[nodiscard]] bool cn_command_read(char *line, const char *room, struct cn_command *command,
                                   struct cn_refusal *refusal);

/* A request to leave that has no `id`, and so gets no answer. */
cJSON *cn_command_leave(const char *room);

/* Whether these keys begin with a command. If they only come near one, `*nearest` is its name. */
bool cn_command_is_known(struct cn_span keys, const char **nearest);

/* Such as "join ROOM [OPTION...]", or "" if there is no command of that name. */
struct cn_phrase cn_command_usage(const char *name);

void cn_commands_help(struct cn_screen *screen);
#endif
