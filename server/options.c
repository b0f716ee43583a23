#include "server/options.h"

#include <argp.h>
#include <bsd/stdlib.h>
#include <limits.h>
#include <sys/resource.h>
#include <uv.h>

#include "core/base/memory.h"
#include "core/room/room.h"
#include "protocol/text.h"

#define DEFAULT_DB "connectn.db"

constexpr int EXIT_USAGE = 2;
constexpr int DEFAULT_PORT = 4004;
constexpr int DEFAULT_HTTP_PORT = 4080;
constexpr int DEFAULT_TLS_PORT = 4005;
constexpr int DEFAULT_CONNECTIONS = 100'000;
constexpr int DEFAULT_CONNECTIONS_PER_ADDRESS = 1000;
/* What one address may have by default, even of a small total. */
constexpr int CLASS_CONNECTIONS = 250;
constexpr int DEFAULT_ROOMS = 200'000;
constexpr int DEFAULT_MEMBERSHIPS = 5000;
constexpr int DEFAULT_DISK_MB = 50'000;
constexpr int MB = 1 << 20;
constexpr int DAY_MS = 24 * 3600 * 1000;
constexpr int KEEP_DAYS_MAX = 100'000;

enum option_key {
    OPTION_HOST = 256,
    OPTION_PORT,
    OPTION_HTTP_PORT,
    OPTION_NO_HTTP,
    OPTION_TLS_CERT,
    OPTION_TLS_KEY,
    OPTION_TLS_PORT,
    OPTION_PASSWORD_FILE,
    OPTION_PUBLIC_NAME,
    OPTION_TRUST_PROXY,
    OPTION_DB,
    OPTION_NO_STORE,
    OPTION_REDIS,
    OPTION_REDIS_UNSAFE,
    OPTION_IMPORT,
    OPTION_KEEP_RECORDS,
    OPTION_MAX_CONNECTIONS,
    OPTION_MAX_CONNECTIONS_PER_ADDRESS,
    OPTION_MAX_ROOMS,
    OPTION_MAX_MEMBERSHIPS,
    OPTION_MAX_MEMORY,
    OPTION_MAX_DISK,
    OPTION_NO_LIMITS,
};

#define FLAG(name, key, argument, help) {name, OPTION_##key, argument, .doc = (help)}

/* clang-format off */
static const struct argp_option flags[] = {
    {.doc = "Network:"},
    FLAG("host", HOST, "ADDR", "Where to listen (default: loopback, IPv4 and IPv6)"),
    FLAG("port", PORT, "P", "The game port (default 4004; 0 picks a free one)"),
    FLAG("http-port", HTTP_PORT, "P", "The page, WebSocket, records and metrics (default 4080)"),
    FLAG("no-http", NO_HTTP, nullptr, "Leave the HTTP port closed"),
    FLAG("tls-cert", TLS_CERT, "FILE", "A certificate chain, for HTTPS and the TLS game port"),
    FLAG("tls-key", TLS_KEY, "FILE", "Its private key"),
    FLAG("tls-port", TLS_PORT, "P", "The game port over TLS (default 4005)"),
    FLAG("password-file", PASSWORD_FILE, "FILE", "Serve nothing without the password in FILE"),
    FLAG("public-name", PUBLIC_NAME, "NAME", "A domain name that browsers reach it by (repeatable)"),
    FLAG("trust-proxy", TRUST_PROXY, "ADDR[/BITS]", "Believe this proxy's X-Forwarded-For (repeatable)"),
    {.doc = "Storage:"},
    FLAG("db", DB, "FILE", "The durable store (default " DEFAULT_DB ")"),
    FLAG("no-store", NO_STORE, nullptr, "Keep games in memory only"),
    FLAG("redis", REDIS, "URL", "Be one node of several that share this Redis or Valkey"),
    FLAG("redis-unsafe", REDIS_UNSAFE, nullptr, "Accept a Redis whose settings are hidden, or could lose moves"),
    FLAG("import", IMPORT, "FILE", "Copy a single server's games into that Redis, and exit"),
    FLAG("keep-records", KEEP_RECORDS, "DAYS", "Delete closed rooms' records after this long (default: never)"),
    {.doc = "Limits:"},
    FLAG("max-connections", MAX_CONNECTIONS, "N", "In all (default 100000, or as descriptors allow)"),
    FLAG("max-connections-per-address", MAX_CONNECTIONS_PER_ADDRESS, "N", "From one address (default 1000)"),
    FLAG("max-rooms", MAX_ROOMS, "N", "Live rooms (default 200000)"),
    FLAG("max-memberships", MAX_MEMBERSHIPS, "N", "Rooms that one connection is in (default 5000)"),
    FLAG("max-memory", MAX_MEMORY, "MB", "For rooms and unread replies (default: half of the machine's)"),
    FLAG("max-disk", MAX_DISK, "MB", "For the durable store (default 50000)"),
    FLAG("no-limits", NO_LIMITS, nullptr, "Lift the rates and the default counts, for load tests"),
    {.doc = "Other:", .group = -1},
    {},
};
/* clang-format on */

const char *argp_program_version = "connectn-server " CN_VERSION;

static const struct argp_option *find_flag(int key)
{
    for (size_t i = 0; i < CN_COUNT_OF(flags); i++)
        if (flags[i].name && flags[i].key == key) return &flags[i];
    return nullptr;
}

static size_t read_whole(struct argp_state *state, int key, const char *text, int min, int max)
{
    const char *fault;
    long long number = strtonum(text, min, max, &fault);
    if (fault)
        argp_error(state, "--%s must be a whole number from %d to %d, not %s", find_flag(key)->name,
                   min, max, cn_text_quote(text).text);
    return (size_t)number;
}

static uint16_t read_port(struct argp_state *state, int key, const char *text)
{
    return (uint16_t)read_whole(state, key, text, 0, UINT16_MAX);
}

static size_t read_count(struct argp_state *state, int key, const char *text)
{
    return read_whole(state, key, text, 1, INT_MAX);
}

static int64_t read_days(struct argp_state *state, const char *text)
{
    char *end;
    double days = strtod(text, &end);
    if (end == text || *end || !(days >= 0 && days <= KEEP_DAYS_MAX))
        argp_error(state, "--keep-records must be a number of days from 0 to %d, not %s",
                   KEEP_DAYS_MAX, cn_text_quote(text).text);
    return (int64_t)(days * DAY_MS);
}

static void read_public_name(struct argp_state *state, struct site *site, const char *text)
{
    if (site_add_public_name(site, text)) return;
    argp_error(state,
               "--public-name takes up to %d names such as play.example.org, with no scheme "
               "or port, and not %s",
               SITE_PUBLIC_NAMES_MAX, cn_text_quote(text).text);
}

static void read_proxy(struct argp_state *state, struct proxies *proxies, const char *text)
{
    if (proxies_add(proxies, text)) return;
    argp_error(state,
               "--trust-proxy takes up to %d addresses or networks such as 127.0.0.1 or "
               "10.0.0.0/8, and not %s",
               PROXIES_MAX, cn_text_quote(text).text);
}

static void default_to(size_t *limit, size_t value)
{
    if (!*limit) *limit = value;
}

/* Raises the process's limit on descriptors as far as it may. */
static size_t connections_possible()
{
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
    getrlimit(RLIMIT_NOFILE, &files);
    return files.rlim_cur - CN_MIN(files.rlim_cur / 2, SPARE_DESCRIPTORS);
}

static size_t machine_memory_bytes()
{
    uint64_t total = uv_get_total_memory(), allowed = uv_get_constrained_memory();
    return allowed ? CN_MIN(allowed, total) : total;
}

static void fill_limits(struct limits *limits)
{
    default_to(&limits->connections, limits->lifted ? SIZE_MAX : DEFAULT_CONNECTIONS);
    size_t possible = connections_possible();
    limits->connections = CN_MIN(limits->connections, possible);
    size_t share =
        CN_MIN(CN_MAX(limits->connections / 2, CLASS_CONNECTIONS), DEFAULT_CONNECTIONS_PER_ADDRESS);
    default_to(&limits->connections_per_address, limits->lifted ? SIZE_MAX : share);
    default_to(&limits->rooms, limits->lifted ? SIZE_MAX : DEFAULT_ROOMS);
    default_to(&limits->memberships, limits->lifted ? SIZE_MAX : DEFAULT_MEMBERSHIPS);
    default_to(&limits->memory_bytes, machine_memory_bytes() / 2);
    default_to(&limits->disk_bytes, (size_t)DEFAULT_DISK_MB * MB);
}

static void complete(struct argp_state *state, struct options *options)
{
    if ((options->db != nullptr) + options->no_store + (options->redis != nullptr) > 1)
        argp_error(state, "choose one of --db, --no-store and --redis");
    if ((options->import || options->redis_unsafe) && !options->redis)
        argp_error(state, "--import and --redis-unsafe need --redis");
    if (!options->tls_cert != !options->tls_key)
        argp_error(state, "--tls-cert and --tls-key go together: give both");
    if (!options->db && !options->no_store && !options->redis) options->db = DEFAULT_DB;
    fill_limits(&options->limits);
}

static error_t take_option(int key, char *text, struct argp_state *state)
{
    struct options *options = state->input;
    struct limits *limits = &options->limits;
    const struct argp_option *flag = find_flag(key);
    if (flag && flag->arg && !*text) argp_error(state, "--%s needs a value", flag->name);

    switch (key) {
    case OPTION_HOST: options->host = text; break;
    case OPTION_PORT: options->port = read_port(state, key, text); break;
    case OPTION_HTTP_PORT: options->http_port = read_port(state, key, text); break;
    case OPTION_NO_HTTP: options->no_http = true; break;
    case OPTION_TLS_CERT: options->tls_cert = text; break;
    case OPTION_TLS_KEY: options->tls_key = text; break;
    case OPTION_TLS_PORT: options->tls_port = read_port(state, key, text); break;
    case OPTION_PASSWORD_FILE: options->password_file = text; break;
    case OPTION_PUBLIC_NAME: read_public_name(state, &options->site, text); break;
    case OPTION_TRUST_PROXY: read_proxy(state, &options->proxies, text); break;
    case OPTION_DB: options->db = text; break;
    case OPTION_NO_STORE: options->no_store = true; break;
    case OPTION_REDIS: options->redis = text; break;
    case OPTION_REDIS_UNSAFE: options->redis_unsafe = true; break;
    case OPTION_IMPORT: options->import = text; break;
    case OPTION_KEEP_RECORDS: options->keep_ms = read_days(state, text); break;
    case OPTION_MAX_CONNECTIONS: limits->connections = read_count(state, key, text); break;
    case OPTION_MAX_CONNECTIONS_PER_ADDRESS:
        limits->connections_per_address = read_count(state, key, text);
        break;
    case OPTION_MAX_ROOMS: limits->rooms = read_count(state, key, text); break;
    case OPTION_MAX_MEMBERSHIPS: limits->memberships = read_count(state, key, text); break;
    case OPTION_MAX_MEMORY: limits->memory_bytes = read_count(state, key, text) * MB; break;
    case OPTION_MAX_DISK: limits->disk_bytes = read_count(state, key, text) * MB; break;
    case OPTION_NO_LIMITS: limits->lifted = true; break;
    case ARGP_KEY_ARG: argp_error(state, "%s is not a flag", cn_text_quote(text).text); break;
    case ARGP_KEY_END: complete(state, options); break;
    default: return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

struct options options_parse(int argc, char **argv)
{
    static const struct argp argp = {
        .options = flags,
        .parser = take_option,
        .doc = "A server for Connect-N on a board that may be endless. People play in a browser, "
               "netcat or telnet, and programs speak JSON, one object a line.",
    };
    struct options options = {
        .port = DEFAULT_PORT,
        .http_port = DEFAULT_HTTP_PORT,
        .tls_port = DEFAULT_TLS_PORT,
        .keep_ms = CN_NEVER,
    };
    argp_err_exit_status = EXIT_USAGE;
    argp_parse(&argp, argc, argv, 0, nullptr, &options);
    return options;
}
