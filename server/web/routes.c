#include "server/web/routes.h"

#include <stdio.h>
#include <stdlib.h>

#include "protocol/text.h"
#include "server/base/secret.h"
#include "server/web/authorization.h"
#include "server/web/download.h"
#include "server/web/page.h"
#include "server/web/prometheus.h"
#include "server/web/proxies.h"
#include "server/web/response.h"
#include "server/web/site.h"

#define WEBSOCKET_PATH "/ws"
#define RECORDS_PATH "/records/"

/* Where a request says that it is going, and the page that made it, if any. */
struct addressing {
    char host[SITE_NAME_BYTES_MAX], origin[SITE_NAME_BYTES_MAX];
    bool is_our_host, is_our_origin;
};

static void read_addressing(const struct link *link, struct addressing *to)
{
    const struct site *site = link->web->site;
    to->is_our_host = link_header(link, WSI_TOKEN_HOST, to->host, sizeof to->host) &&
                      site_has_host(site, to->host);
    to->is_our_origin = link_header(link, WSI_TOKEN_ORIGIN, to->origin, sizeof to->origin) &&
                        site_has_origin(site, to->origin, to->host);
}

static bool lacks_tls(const struct link *link)
{
    return link->web->site->certificate && !lws_is_ssl(link->wsi);
}

static void find_client(struct link *link)
{
    char forwarded_for[HEAD_BYTES_MAX];
    link_header(link, WSI_TOKEN_X_FORWARDED_FOR, forwarded_for, sizeof forwarded_for);
    proxies_find_client(link->web->proxies, forwarded_for, &link->client);
    context_update_time(link->web->hub->context);
}

bool routes_allow_upgrade(struct link *link, const char *protocol)
{
    char path[sizeof WEBSOCKET_PATH];
    link_header(link, WSI_TOKEN_GET_URI, path, sizeof path);
    if (strcasecmp(protocol, "websocket") != 0 || strcmp(path, WEBSOCKET_PATH) != 0) return false;

    struct addressing to;
    read_addressing(link, &to);
    if (!to.is_our_host || !to.is_our_origin || lacks_tls(link)) return false;
    find_client(link);
    return true;
}

/* The checks answer the request when they return false. */
static bool check_addressing(struct link *link, const char *path)
{
    struct addressing to;
    read_addressing(link, &to);
    if (!to.is_our_host) {
        respond_saying(link, 403, nullptr,
                       "this server does not answer to the name %s: use its IP address, or start "
                       "it with --public-name",
                       cn_text_quote(to.host).text);
    } else if (!to.is_our_origin) {
        respond_saying(link, 403, nullptr,
                       "pages from %s may not use this server, unless it is started with that "
                       "--public-name",
                       cn_text_quote(to.origin).text);
    } else if (lacks_tls(link)) {
        char location[SITE_NAME_BYTES_MAX + 32];
        snprintf(location, sizeof location, "Location: https://%s/\r\n", to.host);
        bool is_visit = *to.host && strcmp(path, "/") == 0;
        respond_saying(link, is_visit ? 307 : 400, is_visit ? location : nullptr,
                       "this port speaks TLS: use https:// or wss://");
    }
    return !link->is_answered;
}

static bool check_method(struct link *link)
{
    char length[24];
    link->is_head = lws_hdr_total_length(link->wsi, WSI_TOKEN_HEAD_URI) > 0;
    link->awaits_body = !link_header(link, WSI_TOKEN_HTTP_CONTENT_LENGTH, length, sizeof length) ||
                        strtoll(length, nullptr, 10) != 0;
    if (!link->is_head && !lws_hdr_total_length(link->wsi, WSI_TOKEN_GET_URI))
        respond_saying(link, 405, "Allow: GET, HEAD\r\n", "only GET and HEAD are served");
    else if (link->awaits_body)
        respond_saying(link, 400, nullptr, "a request may not have a body");
    return !link->is_answered;
}

static bool check_limits(struct link *link)
{
    find_client(link);
    enum cn_error error = newcomer_identify(&link->newcomer, &link->client.any);
    if (error) respond_error(link, error);
    return !error;
}

static bool check_password(struct link *link)
{
    char header[HEAD_BYTES_MAX];
    link_header(link, WSI_TOKEN_HTTP_AUTHORIZATION, header, sizeof header);
    const char *password = authorization_password(header);
    struct cn_refusal refusal;
    if (hub_admits(link->web->hub, link->newcomer.account, password, &refusal)) return true;
    if (refusal.error == CN_ERR_UNAUTHORIZED) {
        cn_refuse_saying(&refusal, refusal.error,
                         "this server needs its password: send it in an Authorization header, as "
                         "Bearer or Basic");
    }
    respond_refusal(link, &refusal);
    return false;
}

static void serve_record(struct link *link, const char *record)
{
    if (!check_password(link)) return;
    struct allowance *allowance = &link->newcomer.account->allowances[RATE_REPLAY];
    int64_t wait_ms = allowance_take(link->web->hub->context, allowance, RATE_REPLAY);
    if (!wait_ms) {
        link->download = download_create(link, record);
        return;
    }
    struct cn_refusal refusal;
    cn_refuse_for_now(&refusal, wait_ms);
    respond_refusal(link, &refusal);
}

static void serve_metrics(struct link *link)
{
    if (!check_password(link)) return;
    struct cn_buffer text = {};
    prometheus_write(&text, link->web->hub);
    respond(link, &(struct response){.status = 200, .type = PROMETHEUS_TYPE},
            (struct cn_span){text.data, text.size});
    cn_buffer_finish(&text);
}

static void serve_health(struct link *link)
{
    if (link->web->hub->lobby.is_failing)
        respond_saying(link, 503, nullptr, "%s", cn_error_message(CN_ERR_UNAVAILABLE));
    else
        respond_saying(link, 200, nullptr, "ok");
}

static void serve_page(struct link *link, const char *path)
{
    const char *name = strcmp(path, "/") == 0 ? "index.html" : path + 1;
    const struct page_file *file = page_files;
    while (file->name && strcmp(file->name, name) != 0) file++;
    if (!file->name) {
        respond_saying(link, 404, nullptr, "there is nothing at %s", cn_text_quote(path).text);
        return;
    }
    struct hex_id tag = secret_fingerprint(file->bytes, file->size);
    char cached[HEAD_BYTES_MAX], header[sizeof tag.text + 16];
    link_header(link, WSI_TOKEN_HTTP_IF_NONE_MATCH, cached, sizeof cached);
    snprintf(header, sizeof header, "ETag: \"%s\"\r\n", tag.text);
    struct response response = {strstr(cached, tag.text) ? 304 : 200, file->type, header, true};
    respond(link, &response, (struct cn_span){(const char *)file->bytes, file->size});
}

static void ask_for_upgrade(struct link *link)
{
    respond_saying(link, 426, "Upgrade: websocket\r\n",
                   "this is a WebSocket; a proxy must pass on Upgrade and Connection");
}

void routes_serve(struct link *link, struct cn_span target)
{
    const char *path = target.data;
    if (!check_method(link) || !check_addressing(link, path) || !check_limits(link)) return;
    if (strlen(path) != target.size)
        respond_saying(link, 400, nullptr, "a path may not hold a NUL");
    else if (strncmp(path, RECORDS_PATH, strlen(RECORDS_PATH)) == 0)
        serve_record(link, path + strlen(RECORDS_PATH));
    else if (strcmp(path, "/metrics") == 0)
        serve_metrics(link);
    else if (strcmp(path, "/healthz") == 0)
        serve_health(link);
    else if (strcmp(path, WEBSOCKET_PATH) == 0)
        ask_for_upgrade(link);
    else
        serve_page(link, path);
}
