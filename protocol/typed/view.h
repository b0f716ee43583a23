/* One person's view of a room. Events are told in words as they come, except that moves are
 * gathered, and the board is drawn only when the caller has no more for now. */
#ifndef CN_PROTOCOL_TYPED_VIEW_H
#define CN_PROTOCOL_TYPED_VIEW_H
#include "protocol/typed/command.h"
#include "protocol/typed/scene.h"
#include "protocol/typed/window.h"

constexpr int CN_MOVES_TOLD_MAX = 3; /* Any more at once are only counted. */

/* How much of the screen is out of date. */
enum cn_staleness { CN_STALE_NOTHING, CN_STALE_PROMPT, CN_STALE_BOARD };

struct cn_gathered_move {
    uint64_t seq;
    int64_t col;
    uint32_t player;
    bool win;
};

/* Zeroed, it is ready for a joiner's first event. It owns no memory. */
struct cn_view {
    struct cn_window window;
    enum cn_staleness staleness;
    uint64_t move_count; /* Gathered and not yet told. The latest are in `moves`, as a ring. */
    uint64_t win_count;  /* Among those. */
    struct cn_gathered_move moves[CN_MOVES_TOLD_MAX];
    uint64_t end_seq; /* Of an end whose result is not yet told, or 0. */
    uint32_t winner;
    enum cn_reason reason;
    uint32_t turn;   /* Whom the latest change to the board handed the turn, or 0. */
    unsigned offers; /* A bit for each that somebody has made, and that stands. */
};

/* Pass each event to one of these. The first says nothing for now, which suits a move, and all that
 * happened before the viewer came. For the second, `scene` may be ahead of the event. */
void cn_view_note(struct cn_view *view, const struct cn_event *event);
void cn_view_tell(struct cn_view *view, const struct cn_event *event, const struct cn_scene *scene,
                  struct cn_screen *screen);

/* Whether the viewer is waiting for what is stale, rather than only looking on. */
bool cn_view_is_awaited(const struct cn_view *view, uint32_t viewer);

/* Tells what was gathered, and draws what is stale. */
void cn_view_refresh(struct cn_view *view, const struct cn_scene *scene, struct cn_screen *screen);

/* Draws the board around `spot`, or if that names no column, around the last move. */
void cn_view_look(struct cn_view *view, const struct cn_spot *spot, const struct cn_scene *scene,
                  struct cn_screen *screen);
#endif
