#include "protocol/words.h"

#include "core/room/room.h"

static const char *const events[] = {
    [CN_EVENT_CREATED] = "created", [CN_EVENT_PLAYER] = "player", [CN_EVENT_START] = "start",
    [CN_EVENT_MOVE] = "move",       [CN_EVENT_END] = "end",       [CN_EVENT_OFFER] = "offer",
    [CN_EVENT_UNDO] = "undo",       [CN_EVENT_CHAT] = "chat",     [CN_EVENT_CLOSED] = "closed",
};
static const char *const levels[] = {
    [CN_LEVEL_EASY] = "easy", [CN_LEVEL_NORMAL] = "normal", [CN_LEVEL_HARD] = "hard"};
static const char *const modes[] = {[CN_MODE_MATCH] = "match", [CN_MODE_OPEN] = "open"};
static const char *const offers[] = {
    [CN_OFFER_DRAW] = "draw", [CN_OFFER_UNDO] = "undo", [CN_OFFER_REMATCH] = "rematch"};
static const char *const phases[] = {
    [CN_PHASE_WAITING] = "waiting", [CN_PHASE_PLAYING] = "playing", [CN_PHASE_OVER] = "over"};
static const char *const reasons[] = {
    [CN_REASON_WIN] = "win",         [CN_REASON_FULL] = "full",     [CN_REASON_LIMIT] = "limit",
    [CN_REASON_AGREED] = "agreed",   [CN_REASON_RESIGN] = "resign", [CN_REASON_TIME] = "time",
    [CN_REASON_ABANDON] = "abandon",
};
static const char *const statuses[] = {
    [CN_STATUS_JOINED] = "joined", [CN_STATUS_AWAY] = "away", [CN_STATUS_BACK] = "back",
    [CN_STATUS_OUT] = "out",       [CN_STATUS_LEFT] = "left",
};

const struct cn_words cn_event_words = CN_WORDS(events);
const struct cn_words cn_level_words = CN_WORDS(levels);
const struct cn_words cn_mode_words = CN_WORDS(modes);
const struct cn_words cn_offer_words = CN_WORDS(offers);
const struct cn_words cn_phase_words = CN_WORDS(phases);
const struct cn_words cn_reason_words = CN_WORDS(reasons);
const struct cn_words cn_status_words = CN_WORDS(statuses);

/* Keywords are too short to repay a call of strcasecmp(). They are in lower case. */
static bool is_keyword(const char *keyword, const char *word)
{
    for (; *keyword; keyword++, word++)
        if (*word != *keyword && !(*word >= 'A' && *word <= 'Z' && (*word | 0x20) == *keyword))
            return false;
    return !*word;
}

int cn_words_find(const struct cn_words *words, const char *word)
{
    for (int i = 0; i < words->count; i++)
        if (words->list[i] && is_keyword(words->list[i], word)) return i;
    return -1;
}

void cn_words_join(struct cn_buffer *out, const struct cn_words *words, unsigned mask)
{
    int left = 0;
    for (int i = 0; i < words->count; i++) left += words->list[i] && mask & 1U << i;
    for (int i = 0; i < words->count; i++) {
        if (!words->list[i] || !(mask & 1U << i)) continue;
        cn_buffer_add_text(out, words->list[i]);
        if (--left) cn_buffer_add_text(out, left == 1 ? " or " : ", ");
    }
}
