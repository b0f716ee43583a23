/* A page of `rooms`, as a table. */
#ifndef CN_PROTOCOL_TYPED_LISTING_H
#define CN_PROTOCOL_TYPED_LISTING_H
#include "protocol/typed/screen.h"

/* `rows` are from cn_listing_write(), with commas between: the form in which stores keep them. */
void cn_listing_show(struct cn_screen *screen, const char *rows, bool has_more);
#endif
