/* Events as members see them. Hashes and other private fields never pass through here. */
#ifndef CN_PROTOCOL_EVENT_H
#define CN_PROTOCOL_EVENT_H
#include "core/room/event.h"

enum cn_telling {
    CN_TELL_LIVE,
    CN_TELL_PAST,     /* History for a joiner: marked, and handing nobody the turn. */
    CN_TELL_REPLAYED, /* Wrapped, in answer to `replay`. */
};

/* Appends one line of JSON. */
void cn_event_write(struct cn_buffer *out, const char *room, const struct cn_event *event,
                    enum cn_telling telling);

/* Pieces that replies share. The first adds an item to an open `players` list. */
void cn_put_player(struct cn_buffer *out, uint32_t player, const char *name, enum cn_status status);
void cn_put_turn(struct cn_buffer *out, uint32_t next, const uint32_t *clocks,
                 uint32_t clock_count);
#endif
