/* Keeps a session connected. */
#include <time.h>

#include "clients/c/link.h"
#include "clients/c/session.h"
#include "clients/c/settings.h"

/* The longest pause is short, since the bot's clock runs as soon as the server is back. */
constexpr int PAUSE_MS_MIN = 20;
constexpr int PAUSE_MS_MAX = 1000;
/* A server that never answered is likelier a mistake than a restart, but may be starting. */
constexpr int FIRST_PATIENCE_MS = 2000;

struct player {
    struct cn_bot bot;
    struct cn_link link;
    struct cn_session session;
    bool has_met_server;
    bool is_in_trouble;
    int64_t trouble_began_ms;
    uint32_t pause_ms;
};

static int64_t now_ns()
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1'000'000'000 + now.tv_nsec;
}

static bool must_stop(const struct player *player)
{
    return player->bot.stop && *player->bot.stop;
}

static void back_off(struct player *player)
{
    player->pause_ms = CN_MIN(CN_MAX(player->pause_ms * 2, PAUSE_MS_MIN), PAUSE_MS_MAX);
    /* The clock's low digits keep the bots of one server from all coming back at once. */
    int64_t pause_ms = player->pause_ms - now_ns() % (player->pause_ms / 2);
    pause_ms += player->session.retry_ms;
    player->session.retry_ms = 0;
    nanosleep(&(struct timespec){pause_ms / 1000, pause_ms % 1000 * 1'000'000}, nullptr);
}

static void flush(struct player *player)
{
    struct cn_buffer *out = &player->session.out;
    if (out->size) cn_link_send(&player->link, (struct cn_span){out->data, out->size});
    out->size = 0;
}

/* Reads every line that has come, and answers. */
static enum cn_step answer(struct player *player)
{
    struct cn_session *session = &player->session;
    enum cn_step step = CN_STEP_READ;
    bool is_refused = false;
    for (struct cn_span line; step == CN_STEP_READ && cn_link_next_line(&player->link, &line);) {
        step = cn_session_read(session, line);
        player->has_met_server = true;
        if (step != CN_STEP_PAUSE) continue;
        is_refused = true;
        back_off(player);
        step = CN_STEP_READ;
    }
    if (step == CN_STEP_RETRY) player->link.cause = session->refusal;
    if (step != CN_STEP_READ) return step;

    if (session->stage == CN_STAGE_SEATED && !is_refused) {
        if (player->is_in_trouble) cn_tell(&player->bot, "back in room %s", session->room);
        player->is_in_trouble = false;
        player->pause_ms = 0;
    }
    cn_session_act(session);
    flush(player);
    return step;
}

/* Lasts as long as one connection. With CN_STEP_RETRY, the link has the cause. */
static enum cn_step converse(struct player *player)
{
    struct cn_link *link = &player->link;
    cn_session_connected(&player->session);
    if (!cn_link_open(link)) return CN_STEP_RETRY;

    enum cn_step step = CN_STEP_READ;
    for (bool has_pinged = false; step == CN_STEP_READ && !must_stop(player);) {
        switch (cn_link_wait(link)) {
        case CN_LINK_OK:
            has_pinged &= link->unread.size == 0;
            step = answer(player);
            break;
        case CN_LINK_SILENT:
            link->cause = "the server is silent";
            if (has_pinged || player->session.stage == CN_STAGE_GREETING) return CN_STEP_RETRY;
            cn_session_ping(&player->session);
            flush(player);
            has_pinged = true;
            break;
        case CN_LINK_LOST: return CN_STEP_RETRY;
        case CN_LINK_UNTRUSTED:
            cn_tell(&player->bot,
                    "cannot trust the certificate of %s: %s. Check the host's name, or give its "
                    "authority in CONNECTN_CA_FILE",
                    player->bot.host, link->cause);
            return CN_STEP_FAIL;
        }
    }
    if (step != CN_STEP_RETRY && step != CN_STEP_CONNECT) cn_session_leave(&player->session);
    flush(player);
    return step;
}

/* Waits for the next try. Returns false once patience has run out. */
static bool bear_trouble(struct player *player)
{
    const struct cn_bot *bot = &player->bot;
    const char *cause = player->link.cause;
    int64_t now_ms = now_ns() / 1'000'000;
    if (player->pause_ms == 0 || (player->has_met_server && !player->is_in_trouble)) {
        player->trouble_began_ms = now_ms;
        player->is_in_trouble = player->has_met_server;
        if (player->is_in_trouble) cn_tell(bot, "reconnecting: %s", cause);
    }
    int64_t waited_ms = now_ms - player->trouble_began_ms;
    if (waited_ms >= bot->patience_ms && player->has_met_server)
        return cn_tell(bot, "giving up on %s port %d: %s", bot->host, bot->port, cause);
    if (waited_ms >= FIRST_PATIENCE_MS && !player->has_met_server) {
        return cn_tell(bot,
                       "cannot connect to %s port %d: %s. Is connectn-server there, and %s TLS?",
                       bot->host, bot->port, cause, bot->tls ? "with" : "without");
    }
    back_off(player);
    return true;
}

static enum cn_play_status play(struct player *player)
{
    while (!must_stop(player)) {
        enum cn_step step = converse(player);
        cn_link_close(&player->link);
        if (step == CN_STEP_DONE) return CN_PLAY_DONE;
        if (step == CN_STEP_FAIL || (step == CN_STEP_RETRY && !bear_trouble(player)))
            return CN_PLAY_FAILED;
    }
    return CN_PLAY_STOPPED;
}

enum cn_play_status cn_play(const struct cn_bot *bot)
{
    struct player player = {.bot = *bot};
    enum cn_play_status status = CN_PLAY_BAD_SETTINGS;
    if (!cn_settings_complete(&player.bot)) return status;

    cn_session_init(&player.session, &player.bot);
    if (cn_link_init(&player.link, &player.bot))
        status = play(&player);
    else
        cn_tell(bot, "cannot load the certificate authorities from %s: %s",
                player.bot.ca_file ? player.bot.ca_file : "the system", player.link.cause);
    cn_link_finish(&player.link);
    cn_session_finish(&player.session);
    return status;
}
