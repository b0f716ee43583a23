#include "clients/load/load.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/resource.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "clients/load/game.h"
#include "core/base/memory.h"
#include "protocol/text.h"

constexpr int EVENTS_PER_POLL = 256;
constexpr int SPARE_FILES = 16;

static uint64_t read_clock(struct cn_load *load)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return load->now_ns = (uint64_t)now.tv_sec * (uint64_t)CN_NS_PER_S + (uint64_t)now.tv_nsec;
}

static uint64_t from_now_ns(const struct cn_load *load, double seconds)
{
    return load->now_ns + (uint64_t)(seconds * CN_NS_PER_S);
}

static bool is_well(const struct cn_load *load)
{
    return load->failure.size == 0;
}

void cn_member_fail(struct cn_member *member, const char *format, ...)
{
    struct cn_load *load = member->load;
    if (!is_well(load)) return;

    char problem[1024];
    va_list arguments;
    va_start(arguments);
    vsnprintf(problem, sizeof problem, format, arguments);
    va_end(arguments);

    bool plays = cn_member_plays(member);
    cn_buffer_printf(&load->failure, "%s %u of room %u, on %s: %s", plays ? "player" : "spectator",
                     member->index + 1 - (plays ? 0 : CN_PLAYERS), member->room, member->node->name,
                     problem);
}

void cn_member_puzzled(struct cn_member *member, const char *problem, struct cn_span message)
{
    char *text = cn_must(strndup(message.data, message.size));
    cn_member_fail(member, "%s: %s", problem, cn_text_quote(text).text);
    free(text);
}

void cn_member_joined(struct cn_member *member)
{
    member->load->joined += !member->has_joined;
    member->has_joined = true;
}

void cn_member_seated(struct cn_member *member, int64_t player)
{
    if (player != (cn_member_plays(member) ? member->index + 1 : 0))
        cn_member_fail(member, "it was given seat %" PRId64, player);
    cn_member_joined(member);
}

void cn_member_put_off(struct cn_member *member, double seconds)
{
    struct cn_load *load = member->load;
    if (load->put_off_count == CN_COUNT_OF(load->put_off)) {
        cn_member_fail(member, "the server refused more joins than were sent");
        return;
    }
    load->put_off[load->put_off_count++] = member;
    load->retry_ns = from_now_ns(load, seconds);
    load->retry_gap_ns = load->retry_ns - load->now_ns;
}

void cn_member_started(struct cn_member *member)
{
    member->load->started += cn_member_plays(member);
}

void cn_member_left(struct cn_member *member)
{
    member->load->left += !member->has_left;
    member->has_left = true;
}

static void lose(struct cn_member *member)
{
    cn_member_fail(member, "%s, with %" PRIu64 " of %zu members joined",
                   errno ? strerror(errno) : "the server closed the connection",
                   member->load->joined, member->load->member_count);
    cn_member_left(member);
    cn_link_close(&member->link);
}

static void flush(struct cn_member *member)
{
    if (member && !cn_link_flush(&member->link)) lose(member);
}

static void serve(struct cn_member *member)
{
    struct cn_load *load = member->load;
    struct cn_span input;
    if (!cn_link_read(&member->link, &load->scratch, &input)) {
        lose(member);
        return;
    }
    read_clock(load);
    load->dialect->read(member, &input);
    cn_link_unread(&member->link, input);
    flush(member);
}

/* Does what has fallen due, and returns when there will be more. */
static uint64_t keep_time(struct cn_load *load)
{
    while (cn_game_next_due_ns(load) <= load->now_ns) flush(cn_game_fall_due(load));
    if (load->put_off_count > 0 && load->retry_ns <= load->now_ns) {
        struct cn_member *member = load->put_off[--load->put_off_count];
        load->dialect->join_again(member);
        flush(member);
        load->retry_ns = load->now_ns + load->retry_gap_ns;
    }
    if (load->next_second_ns <= load->now_ns) {
        if (load->on_second) load->on_second(load, load->delivered - load->delivered_a_second_ago);
        load->delivered_a_second_ago = load->delivered;
        load->next_second_ns = from_now_ns(load, 1);
    }
    uint64_t next_ns = CN_MIN(cn_game_next_due_ns(load), load->next_second_ns);
    return load->put_off_count > 0 ? CN_MIN(next_ns, load->retry_ns) : next_ns;
}

/* Epoll's own timeout is in milliseconds, which would show up as delay at a fixed pace. */
static void set_timer(struct cn_load *load, uint64_t at_ns)
{
    if (at_ns == load->timer_ns) return;
    load->timer_ns = at_ns;
    lldiv_t at = lldiv((long long)at_ns, (long long)CN_NS_PER_S);
    struct itimerspec setting = {.it_value = {.tv_sec = at.quot, .tv_nsec = at.rem}};
    timerfd_settime(load->timer, TFD_TIMER_ABSTIME, &setting, nullptr);
}

static void poll_once(struct cn_load *load, uint64_t deadline_ns)
{
    uint64_t next_ns = keep_time(load);
    bool spins = load->plan->spin;
    if (!spins) set_timer(load, CN_MIN(next_ns, deadline_ns));

    struct epoll_event events[EVENTS_PER_POLL];
    uint64_t before_ns = read_clock(load);
    int count = epoll_wait(load->epoll, events, EVENTS_PER_POLL, spins ? 0 : -1);
    if (!spins || count == 0) load->idle_ns += read_clock(load) - before_ns;

    for (int i = 0; i < count; i++) {
        struct cn_link *link = events[i].data.ptr;
        if (link) serve(CN_CONTAINER_OF(link, struct cn_member, link));
    }
}

/* Serves until `*count` reaches `goal`, for as long as it keeps rising. */
static bool await(struct cn_load *load, const uint64_t *count, uint64_t goal, const char *what)
{
    uint64_t last_count = *count;
    uint64_t deadline_ns = from_now_ns(load, CN_PATIENCE_S);
    while (*count < goal && (is_well(load) || load->phase == CN_LOAD_LEAVING)) {
        poll_once(load, deadline_ns);
        if (*count > last_count) deadline_ns = from_now_ns(load, CN_PATIENCE_S);
        last_count = *count;

        bool is_cut_short = load->is_stopped && load->phase == CN_LOAD_SEATING;
        if (!is_cut_short && load->now_ns < deadline_ns) continue;
        if (is_well(load)) {
            cn_buffer_printf(&load->failure, "%s after %" PRIu64 " of %" PRIu64 " %s",
                             is_cut_short ? "interrupted" : "the server stopped answering", *count,
                             goal, what);
        }
        break;
    }
    return is_well(load);
}

bool cn_load_run_for(struct cn_load *load, double seconds)
{
    uint64_t end_ns = from_now_ns(load, seconds);
    while (is_well(load) && !load->is_stopped && load->now_ns < end_ns) poll_once(load, end_ns);
    return is_well(load);
}

static bool claim_files(struct cn_load *load, size_t connections)
{
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
    if (connections + SPARE_FILES > files.rlim_max) {
        cn_buffer_printf(&load->failure,
                         "%zu connections need more than the %ju open files that are allowed: "
                         "raise `ulimit -Hn`, or ask for fewer rooms or spectators",
                         connections, (uintmax_t)files.rlim_max);
        return false;
    }

    load->epoll = epoll_create1(0);
    load->timer = timerfd_create(CLOCK_MONOTONIC, 0);
    struct epoll_event expiry = {.events = EPOLLIN};
    if (epoll_ctl(load->epoll, EPOLL_CTL_ADD, load->timer, &expiry) != 0)
        cn_buffer_printf(&load->failure, "cannot make a timer: %s", strerror(errno));
    return is_well(load);
}

static bool find_nodes(struct cn_load *load)
{
    const struct cn_plan_names *hosts = &load->plan->hosts;
    const struct cn_plan_names *ports = &load->plan->ports;
    load->node_count = hosts->count * ports->count;
    load->nodes = cn_alloc(load->node_count * sizeof *load->nodes);
    for (size_t i = 0; i < load->node_count && is_well(load); i++) {
        struct cn_node *node = &load->nodes[i];
        const char *problem =
            cn_node_find(node, hosts->names[i % hosts->count], ports->names[i / hosts->count]);
        if (problem) cn_buffer_printf(&load->failure, "cannot reach %s: %s", node->name, problem);
    }
    return is_well(load);
}

struct cn_load *cn_load_create(const struct cn_plan *plan, const struct cn_dialect *dialect)
{
    struct cn_load *load = cn_alloc(sizeof *load);
    load->plan = plan;
    load->dialect = dialect;
    load->epoll = load->timer = -1;
    load->members_per_room = CN_PLAYERS + plan->spectators;

    size_t member_count = (size_t)plan->rooms * load->members_per_room;
    if (!claim_files(load, member_count) || !find_nodes(load)) return load;
    load->member_count = member_count;
    load->tables = cn_alloc(plan->rooms * sizeof *load->tables);
    load->members = cn_alloc(member_count * sizeof *load->members);
    for (size_t i = 0; i < member_count; i++) {
        struct cn_member *member = &load->members[i];
        member->load = load;
        member->room = (uint32_t)(i % plan->rooms);
        member->index = (uint32_t)(i / plan->rooms);
        member->node = &load->nodes[(member->room + member->index) % load->node_count];
    }
    read_clock(load);
    load->next_second_ns = from_now_ns(load, 1);
    return load;
}

void cn_load_destroy(struct cn_load *load)
{
    for (size_t i = 0; i < load->member_count; i++) cn_link_close(&load->members[i].link);
    for (size_t i = 0; load->tables && i < load->plan->rooms; i++) free(load->tables[i].moves);
    if (load->epoll >= 0) close(load->epoll);
    if (load->timer >= 0) close(load->timer);
    cn_buffer_finish(&load->scratch);
    cn_buffer_finish(&load->failure);
    free(load->members);
    free(load->tables);
    free(load->nodes);
    free(load);
}

bool cn_load_seat(struct cn_load *load)
{
    for (size_t i = 0; i < load->member_count; i++) {
        struct cn_member *member = &load->members[i];
        /* Each wave of players is seated before the next sets out, so the seats are known. */
        bool starts_wave = member->room == 0 && member->index <= CN_PLAYERS;
        size_t in_flight = starts_wave ? 0 : CN_MIN(i, CN_JOINS_IN_FLIGHT - 1);
        if (!await(load, &load->joined, i - in_flight, "joins")) return false;

        if (!cn_link_open(&member->link, member->node, load->epoll)) {
            lose(member);
            return false;
        }
        load->dialect->greet(member);
        flush(member);
    }
    bool awaits_start = load->dialect->announces_start && load->plan->burst == 1;
    uint64_t starts = awaits_start ? (uint64_t)CN_PLAYERS * load->plan->rooms : 0;
    return await(load, &load->joined, load->member_count, "joins") &&
           await(load, &load->started, starts, "starts");
}

bool cn_load_warm_up(struct cn_load *load, double seconds)
{
    load->phase = CN_LOAD_WARMING;
    load->play_began_ns = read_clock(load);
    for (uint32_t room = 0; room < load->plan->rooms && is_well(load); room++) {
        read_clock(load);
        flush(cn_game_begin(load, room));
    }
    return cn_load_run_for(load, seconds);
}

bool cn_load_measure(struct cn_load *load, double seconds)
{
    struct cn_load_result *result = &load->result;
    memset(result, 0, sizeof *result);
    load->phase = CN_LOAD_MEASURING;
    load->idle_ns = 0;
    uint64_t began_ns = read_clock(load);
    uint64_t delivered = load->delivered;

    if (!cn_load_run_for(load, seconds)) return false;
    result->wall_ns = read_clock(load) - began_ns;
    result->idle_ns = load->idle_ns;
    result->deliveries = load->delivered - delivered;
    if (load->plan->pace > 0) result->overdue = load->turns_due * load->plan->burst - load->sent;
    if (result->deliveries == 0) {
        cn_buffer_add_text(&load->failure, load->is_stopped
                                               ? "stopped before anything was measured"
                                               : "no move arrived in the time that was measured");
    }
    return is_well(load);
}

bool cn_load_drain(struct cn_load *load)
{
    static const double duplicate_wait_s = 0.05;
    load->phase = CN_LOAD_DRAINING;
    /* No member can get more moves than its room sent, so the right total means all are right. */
    return await(load, &load->delivered, load->sent * load->members_per_room, "deliveries") &&
           cn_load_run_for(load, duplicate_wait_s);
}

bool cn_load_leave(struct cn_load *load)
{
    load->phase = CN_LOAD_LEAVING;
    load->put_off_count = 0;
    for (size_t i = 0; i < load->member_count; i++) {
        struct cn_member *member = &load->members[i];
        if (member->link.is_open) {
            load->dialect->leave(member);
            flush(member);
        } else {
            cn_member_left(member);
        }
    }
    return await(load, &load->left, load->member_count, "departures");
}
