/* The part of a board that fits a screen. Drawing it costs the same however large the board is. */
#ifndef CN_PROTOCOL_TYPED_WINDOW_H
#define CN_PROTOCOL_TYPED_WINDOW_H
#include "core/room/room.h"
#include "protocol/typed/screen.h"

/* Zeroed, it is on column 0 of an empty board. */
struct cn_window {
    struct cn_cell middle;
    int64_t leftmost, rightmost; /* Of the columns played, which a board does not keep. */
};

/* Call it for each move, in order. */
void cn_window_note_move(struct cn_window *window, uint32_t ply, int64_t col);

/* Brings the last move into view. So that the eye can follow, it moves only when it must. */
void cn_window_follow(struct cn_window *window, const struct cn_room *room);

/* The last move is in (round) brackets, and the rest of its winning line in [square] ones. */
void cn_window_draw(const struct cn_window *window, const struct cn_room *room,
                    struct cn_screen *screen);
#endif
