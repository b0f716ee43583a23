#include "server/web/link.h"

#include <stdlib.h>

#include "core/base/memory.h"

static void on_deadline(struct timer *timer)
{
    link_drop(CN_CONTAINER_OF(timer, struct link, deadline));
}

void link_create(struct web *web, struct lws *wsi, const struct sockaddr *peer,
                 struct newcomer newcomer)
{
    struct link *link = CN_NEW(struct link, .web = web, .wsi = wsi, .client = ip_address_copy(peer),
                               .newcomer = newcomer, .deadline = {on_deadline});
    LIST_INSERT_HEAD(&web->links, link, sibling);
    lws_set_opaque_user_data(wsi, link);
    link_set_deadline(link, NEWCOMER_MS_MAX);
}

void link_destroy(struct link *link)
{
    lws_set_opaque_user_data(link->wsi, nullptr);
    timer_clear(&link->web->hub->context->timers, &link->deadline);
    newcomer_release(&link->newcomer);
    LIST_REMOVE(link, sibling);
    free(link);
}

bool link_header(const struct link *link, enum lws_token_indexes name, char *text, size_t size)
{
    int length = lws_hdr_copy(link->wsi, text, (int)size, name);
    if (length <= 0) text[0] = '\0';
    return length >= 0;
}

struct cn_buffer *link_scratch(struct link *link)
{
    link->web->scratch.size = 0;
    return &link->web->scratch;
}

bool link_write(struct link *link, struct cn_buffer *bytes)
{
    if (link->is_dropped) return false;
    /* As HTTP, they go out untouched even on a WebSocket, and what does not fit is kept. */
    if (lws_write(link->wsi, (unsigned char *)bytes->data, bytes->size, LWS_WRITE_HTTP) < 0)
        link_drop(link);
    return !link->is_dropped && !lws_partial_buffered(link->wsi);
}

void link_set_deadline(struct link *link, int64_t wait_ms)
{
    if (link->is_dropped) return;
    struct context *context = link->web->hub->context;
    lws_set_timeout(link->wsi, NO_PENDING_TIMEOUT, 0);
    timer_clear(&context->timers, &link->deadline);
    if (wait_ms != CN_NEVER)
        timer_set(&context->timers, &link->deadline, context->now_ms + wait_ms);
}

void link_drop(struct link *link)
{
    link->is_dropped = true;
    lws_set_timeout(link->wsi, PENDING_TIMEOUT_USER_OK, LWS_TO_KILL_ASYNC);
    lws_cancel_service(link->web->lws); /* It looks at its timers only after some input. */
}

bool link_is_spent(const struct link *link)
{
    return link->is_dropped ||
           (link->is_answered && !link->awaits_body && !lws_partial_buffered(link->wsi));
}
