/* A move as ConnectN tells it. The floor writes this line and the brokers carry it, so that all
 * of them move about the same bytes. `seq` and `row` only have a true width. */
#ifndef CN_TESTS_BENCH_NET_MOVE_LINE_H
#define CN_TESTS_BENCH_NET_MOVE_LINE_H
#include "protocol/json_write.h"

/* The compiler folds each literal into a few stores, which keeps the floor as low as it goes. */
CN_INLINE void put_number_after(struct cn_buffer *out, const char *literal, int64_t number)
{
    cn_buffer_add_text(out, literal);
    cn_json_put_digits(out, number);
}

static inline void put_move_line(struct cn_buffer *out, uint32_t room, uint32_t ply,
                                 uint32_t player, int col)
{
    put_number_after(out, "{\"type\":\"move\",\"room\":\"r", room);
    put_number_after(out, "\",\"seq\":", ply + 4);
    put_number_after(out, ",\"ply\":", ply);
    put_number_after(out, ",\"player\":", player);
    put_number_after(out, ",\"col\":", col);
    put_number_after(out, ",\"row\":", ply / 17);
    put_number_after(out, ",\"win\":false,\"next\":", 3 - player);
    cn_buffer_add_text(out, "}");
}
#endif
