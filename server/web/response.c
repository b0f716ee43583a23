#include "server/web/response.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <time.h>

#define BASIC_CHALLENGE "WWW-Authenticate: Basic realm=\"ConnectN\", charset=\"UTF-8\"\r\n"
#define BEARER_CHALLENGE "WWW-Authenticate: Bearer realm=\"ConnectN\"\r\n"

static const char standing_headers[] =
    "Connection: close\r\n"
    "Content-Security-Policy: default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'\r\n"
    "Cross-Origin-Opener-Policy: same-origin\r\n"
    "Cross-Origin-Resource-Policy: same-origin\r\n"
    "Referrer-Policy: no-referrer\r\n"
    "X-Content-Type-Options: nosniff\r\n"
    "X-Frame-Options: DENY\r\n";

static const char *phrase(int status)
{
    switch (status) {
    case 200: return "OK";
    case 304: return "Not Modified";
    case 307: return "Temporary Redirect";
    case 400: return "Bad Request";
    case 401: return "Unauthorized";
    case 403: return "Forbidden";
    case 404: return "Not Found";
    case 405: return "Method Not Allowed";
    case 426: return "Upgrade Required";
    case 429: return "Too Many Requests";
    default: return "Service Unavailable";
    }
}

void response_begin(struct cn_buffer *out, const struct response *response)
{
    char date[40];
    strftime(date, sizeof date, "%a, %d %b %Y %T GMT",
             gmtime_r(&(time_t){time(nullptr)}, &(struct tm){}));
    cn_buffer_printf(out, "HTTP/1.1 %d %s\r\nDate: %s\r\n", response->status,
                     phrase(response->status), date);
    cn_buffer_printf(out, "Content-Type: %s\r\nCache-Control: %s\r\n%s%s", response->type,
                     response->may_be_cached ? "no-cache" : "no-store", standing_headers,
                     response->headers ? response->headers : "");
}

void respond(struct link *link, const struct response *response, struct cn_span body)
{
    struct cn_buffer *out = link_scratch(link);
    response_begin(out, response);
    cn_buffer_printf(out, "Content-Length: %zu\r\n\r\n", body.size);
    if (!link->is_head && response->status != 304) cn_buffer_add(out, body.data, body.size);
    link->is_answered = true;
    link_set_deadline(link, link->awaits_body ? CLOSING_MS_MAX : NEWCOMER_MS_MAX);
    link_write(link, out);
}

void respond_saying(struct link *link, int status, const char *headers, const char *format, ...)
{
    char line[600];
    va_list arguments;
    va_start(arguments);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    size_t size = strlen(line);
    line[size++] = '\n';
    respond(link, &(struct response){.status = status, .type = TYPE_TEXT, .headers = headers},
            (struct cn_span){line, size});
}

/* Basic would open the browser's own dialog over the page, which asks for the password itself. */
static const char *challenges(const struct link *link)
{
    char agent[HEAD_BYTES_MAX], accept[HEAD_BYTES_MAX];
    link_header(link, WSI_TOKEN_HTTP_USER_AGENT, agent, sizeof agent);
    link_header(link, WSI_TOKEN_HTTP_ACCEPT, accept, sizeof accept);
    bool is_page_script = strstr(agent, "Mozilla/") && !strstr(accept, "text/html");
    return is_page_script ? BEARER_CHALLENGE : BASIC_CHALLENGE BEARER_CHALLENGE;
}

void respond_refusal(struct link *link, const struct cn_refusal *refusal)
{
    link->web->hub->context->metrics.errors[refusal->error]++;
    switch (refusal->error) {
    case CN_ERR_UNAUTHORIZED:
    case CN_ERR_WRONG_LOGIN:
        respond_saying(link, 401, challenges(link), "%s", refusal->message);
        break;
    case CN_ERR_RATE_LIMITED: {
        char header[48];
        snprintf(header, sizeof header, "Retry-After: %" PRId64 "\r\n",
                 (refusal->retry_ms + 999) / 1000);
        respond_saying(link, 429, header, "%s", refusal->message);
        break;
    }
    case CN_ERR_NO_SUCH_RECORD: respond_saying(link, 404, nullptr, "%s", refusal->message); break;
    default: respond_saying(link, 503, nullptr, "%s", refusal->message); break;
    }
}

void respond_error(struct link *link, enum cn_error error)
{
    struct cn_refusal refusal;
    cn_refuse(&refusal, error);
    respond_refusal(link, &refusal);
}
