/* A room's whole state as text, so that two can be compared, and a difference read. */
#ifndef CN_TESTS_SUPPORT_PORTRAIT_H
#define CN_TESTS_SUPPORT_PORTRAIT_H
#include <inttypes.h>

#include "core/room/room.h"

static inline void portray_seat(struct cn_buffer *out, const struct cn_seat *seat)
{
    cn_buffer_printf(out,
                     "seat %u '%s' presence %d out %d offers %d bot %d node %" PRIu64
                     " token %d ticket %" PRIu64 "\n",
                     seat->player, seat->name, seat->presence, seat->out, seat->offers,
                     seat->holder.bot, seat->holder.node, seat->holder.token.bytes[0],
                     seat->ticket);
}

/* Pauses move deadlines and are not in the log, so only `with_deadlines` shows those.
 * The caller frees the text. */
static inline char *portray(const struct cn_room *room, bool with_deadlines)
{
    struct cn_buffer out = {};
    cn_buffer_printf(
        &out, "'%s' seq %" PRIu64 " start %" PRIu64 " changed %" PRIu64 " at %" PRId64 "\n",
        room->charter.name, room->seq, room->start_seq, room->changed_seq, room->at_ms);
    cn_buffer_printf(&out, "phase %d closed %d game %u turn %u undo %u last %u end %u %d line %d\n",
                     room->phase, room->closed, room->game, room->turn, room->undo_offerer,
                     room->last_player, room->winner, room->reason, room->has_line);
    if (with_deadlines) cn_buffer_printf(&out, "due %" PRId64 "\n", cn_room_deadline_ms(room));
    for (uint32_t i = 0; i < room->seat_count; i++) portray_seat(&out, &room->seats[i]);
    for (uint32_t i = 0; room->clocks && i < room->charter.rules.seats; i++)
        cn_buffer_printf(&out, "clock %u\n", room->clocks[i]);
    for (uint32_t ply = 1; room->board && ply <= cn_board_count(room->board); ply++) {
        struct cn_piece piece = cn_board_piece(room->board, ply);
        cn_buffer_printf(&out, "%u@%" PRId64 ",%u ", piece.player, piece.cell.col, piece.cell.row);
    }
    return cn_buffer_text(&out);
}
#endif
