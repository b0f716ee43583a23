#include "server/ports.h"

#include <signal.h>
#include <unistd.h>

#include "server/base/log.h"
#include "server/net/listen.h"
#include "server/net/tls.h"
#include "server/web/web.h"

static void on_hangup(uv_signal_t *hangup, int)
{
    struct ports *ports = hangup->data;
    if (ports->site.certificate)
        certificate_reload(ports->site.certificate);
    else
        log_note("SIGHUP reloads the certificate, and there is none");
}

static void watch_hangups(struct ports *ports, uv_loop_t *loop)
{
    /* With nothing to reload, a server in a terminal ends with it, as other programs do. */
    if (!ports->site.certificate && isatty(STDERR_FILENO)) return;
    uv_signal_init(loop, &ports->hangup);
    ports->hangup.data = ports;
    uv_signal_start(&ports->hangup, on_hangup, SIGHUP);
    uv_unref((uv_handle_t *)&ports->hangup);
}

static const char *http_scheme(const struct ports *ports)
{
    return ports->site.certificate ? "https" : "http";
}

void ports_open(struct ports *ports, uv_loop_t *loop, struct hub *hub,
                const struct options *options)
{
    const char *host = options->host;
    ports->options = options;
    ports->site = options->site;
    ports->site.listen_host = host;
    ports->game.loop = loop;
    ports->game.hub = hub;
    ports->game_listener =
        listener_create(loop, &(struct listen_plan){host, options->port, "--port", "tcp",
                                                    tcp_accept, &ports->game});

    if (options->tls_cert) {
        ports->site.certificate = certificate_create(options->tls_cert, options->tls_key);
        ports->tls = tls_server_create(loop, hub, ports->site.certificate);
        ports->tls_listener =
            listener_create(loop, &(struct listen_plan){host, options->tls_port, "--tls-port",
                                                        "tls", tls_accept, ports->tls});
    }
    if (!options->no_http) {
        ports->web =
            web_create(loop, hub, &ports->site, &options->proxies, options->limits.connections);
        ports->http_listener = listener_create(
            loop, &(struct listen_plan){host, options->http_port, "--http-port", http_scheme(ports),
                                        web_accept, ports->web});
    }
    watch_hangups(ports, loop);
}

void ports_announce(const struct ports *ports)
{
    listener_announce(ports->game_listener);
    if (ports->tls_listener) listener_announce(ports->tls_listener);
    if (ports->http_listener) listener_announce(ports->http_listener);

    const char *host = ports->options->host;
    if (!host || strcmp(host, "0.0.0.0") == 0 || strcmp(host, "::") == 0) host = "localhost";
    if (ports->http_listener) {
        bool is_ipv6 = strchr(host, ':');
        printf("In a browser: %s://%s%s%s:%u\n", http_scheme(ports), is_ipv6 ? "[" : "", host,
               is_ipv6 ? "]" : "", listener_port(ports->http_listener));
    }
    printf("Try it: nc %s %u\n", host, listener_port(ports->game_listener));
    fflush(stdout);
}

void ports_stop(struct ports *ports)
{
    listener_destroy(ports->game_listener);
    listener_destroy(ports->tls_listener);
    listener_destroy(ports->http_listener);
    tls_server_stop(ports->tls);
    web_stop(ports->web);
}

void ports_close(struct ports *ports)
{
    web_close(ports->web);
}

void ports_finish(struct ports *ports)
{
    web_destroy(ports->web);
    tls_server_destroy(ports->tls);
    certificate_destroy(ports->site.certificate);
}
