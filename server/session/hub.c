#include "server/session/hub.h"

#include "core/base/memory.h"
#include "server/base/log.h"
#include "server/session/input.h"
#include "server/session/session.h"

/* What one turn of the loop may do. Each share takes a millisecond or so. */
constexpr int TIMERS_PER_TURN = 256;
constexpr int BYTES_PER_TURN = 512 << 10;
constexpr size_t WRITE_BYTES_MAX = 128 << 10;
/* For one who cannot wait, once the turn's bytes are spent. */
constexpr size_t WRITE_BYTES_MIN = 8 << 10;
constexpr int UNHURRIED_WRITES_PER_TURN = 16;
constexpr int OVERDUE_WRITES_PER_TURN = 64;
/* On top, so that they keep up when turns are long. */
constexpr int OVERDUE_WRITES_PER_ARRIVAL = 8;
constexpr int UNHURRIED_MS_MAX = 30; /* Leaves time to serve a long queue within 50 ms. */

constexpr int READS_PER_SERVING = 32;
constexpr int DRAIN_MS_MAX = 3000;

bool hub_has_time_for_input(struct hub *hub)
{
    return !lobby_is_congested(&hub->lobby) && effort_remains(&hub->effort, hub->context);
}

void hub_queue_input(struct session *session, enum backlog backlog)
{
    if (session->backlog || session->state == SESSION_CLOSING) return;
    session->backlog = backlog;
    TAILQ_INSERT_TAIL(&session->hub->backlogs[backlog], session, backlog_link);
}

static void unqueue_input(struct session *session)
{
    if (session->backlog)
        TAILQ_REMOVE(&session->hub->backlogs[session->backlog], session, backlog_link);
    session->backlog = BACKLOG_NONE;
}

void hub_unqueue_output(struct session *session)
{
    if (session->urgency)
        TAILQ_REMOVE(&session->hub->writers[session->urgency], session, writer_link);
    session->urgency = URGENCY_NONE;
}

void hub_queue_output(struct session *session, enum urgency urgency)
{
    if (urgency <= session->urgency || session->blocked_since_ms ||
        session->state == SESSION_CLOSING)
        return;
    hub_unqueue_output(session);
    session->urgency = urgency;
    session->queued_at_ms = session->hub->context->now_ms;
    TAILQ_INSERT_TAIL(&session->hub->writers[urgency], session, writer_link);
}

void hub_unqueue(struct session *session)
{
    unqueue_input(session);
    hub_unqueue_output(session);
}

static void on_news(struct guest *guest)
{
    member_note_news(CN_CONTAINER_OF(guest, struct member, guest));
}

static void on_evicted(struct guest *guest, enum cn_error error)
{
    CN_CONTAINER_OF(guest, struct member, guest)->eviction = error;
    on_news(guest);
}

static void on_began_failing(struct lobby *lobby)
{
    struct hub *hub = CN_CONTAINER_OF(lobby, struct hub, lobby);
    struct session *session;
    TAILQ_FOREACH (session, &hub->sessions, hub_link)
        if (!TAILQ_EMPTY(&session->outbox.replies)) hub_queue_output(session, URGENCY_PROMPT);
}

static void dismiss_all(struct timer *timer)
{
    struct hub *hub = CN_CONTAINER_OF(timer, struct hub, drain_deadline);
    timer_clear(&hub->context->timers, timer);
    lobby_stop(&hub->lobby);
    struct session *session;
    TAILQ_FOREACH (session, &hub->sessions, hub_link) {
        session_flush(session, WRITE_BYTES_MAX);
        session_dismiss(session, CN_ERR_SHUTTING_DOWN);
    }
}

void hub_init(struct hub *hub, struct context *context, struct store *store,
              struct thinker *thinker, const char *password)
{
    static const struct lobby_listener listener = {on_news, on_evicted, on_began_failing};
    *hub = (struct hub){
        .context = context,
        .has_password = password != nullptr,
        .lines = line_cache_create(),
        .drain_deadline = {dismiss_all},
    };
    if (password) {
        hub->salt = secret_new_salt();
        hub->password = secret_hash(password, &hub->salt);
    }
    TAILQ_INIT(&hub->sessions);
    for (int backlog = 0; backlog < BACKLOG_COUNT; backlog++) TAILQ_INIT(&hub->backlogs[backlog]);
    for (int urgency = 0; urgency < URGENCY_COUNT; urgency++) TAILQ_INIT(&hub->writers[urgency]);
    lobby_init(&hub->lobby, context, store, thinker, &listener);
}

void hub_finish(struct hub *hub)
{
    timer_clear(&hub->context->timers, &hub->drain_deadline);
    lobby_finish(&hub->lobby);
    line_cache_destroy(hub->lines);
    cn_buffer_finish(&hub->output);
    cn_buffer_finish(&hub->reply);
}

static bool can_resume_input(const struct hub *hub)
{
    return !lobby_is_congested(&hub->lobby) && !(TAILQ_EMPTY(&hub->backlogs[BACKLOG_SHORT]) &&
                                                 TAILQ_EMPTY(&hub->backlogs[BACKLOG_LONG]));
}

static void serve_backlog(struct hub *hub, enum backlog backlog)
{
    hub->effort = (struct effort){};
    for (struct session *session;
         (session = TAILQ_FIRST(&hub->backlogs[backlog])) && hub_has_time_for_input(hub);) {
        unqueue_input(session);
        hub->effort.spent++;
        input_resume(session);
    }
    hub->effort = (struct effort){};
}

/* A write takes long enough to hide the cache misses of the two that follow it. */
static void warm_up_followers(const struct session *session)
{
    const struct session *next = TAILQ_NEXT(session, writer_link);
    if (!next) return;
    if (TAILQ_NEXT(next, writer_link)) CN_PREFETCH(TAILQ_NEXT(next, writer_link));
    if (TAILQ_FIRST(&next->outbox.news)) CN_PREFETCH(TAILQ_FIRST(&next->outbox.news));
    __builtin_prefetch(TAILQ_FIRST(&next->outbox.replies));
    __builtin_prefetch(next->link);
}

static void flush(struct session *session, int64_t *bytes_left)
{
    warm_up_followers(session);
    hub_unqueue_output(session);
    size_t used = session_flush(session, *bytes_left > 0 ? WRITE_BYTES_MAX : WRITE_BYTES_MIN);
    *bytes_left -= (int64_t)used;
}

/* While a commit runs, more lines are on their way to share a write. Waiting for the store is not
 * being idle, so it buys the unhurried no extra turns. */
static bool can_serve_unhurried(const struct hub *hub)
{
    return !hub->lobby.is_committing || hub->commits_seen != hub->lobby.commits_done;
}

static int64_t overdue_at_ms(const struct session *session)
{
    return session->queued_at_ms + UNHURRIED_MS_MAX;
}

static void serve_prompt_writers(struct hub *hub, int64_t *bytes_left)
{
    hub->reads_unserved = 0;
    for (struct session *session; (session = TAILQ_FIRST(&hub->writers[URGENCY_PROMPT]));)
        flush(session, bytes_left);
}

void hub_note_read(struct hub *hub)
{
    if (!hub->lobby.store->commits_at_once || ++hub->reads_unserved < READS_PER_SERVING) return;
    lobby_turn(&hub->lobby);
    serve_prompt_writers(hub, &(int64_t){BYTES_PER_TURN});
}

static void serve_writers(struct hub *hub)
{
    int64_t bytes_left = BYTES_PER_TURN;
    serve_prompt_writers(hub, &bytes_left);

    struct session *session;
    int writes_left = can_serve_unhurried(hub) ? UNHURRIED_WRITES_PER_TURN : 0;
    int64_t overdue_left = OVERDUE_WRITES_PER_TURN + OVERDUE_WRITES_PER_ARRIVAL * hub->arrivals;
    hub->commits_seen = hub->lobby.commits_done;
    hub->arrivals = 0;
    for (; (session = TAILQ_FIRST(&hub->writers[URGENCY_SOON])); writes_left--) {
        bool has_time = writes_left > 0 && bytes_left > 0;
        if (!has_time && (overdue_at_ms(session) > hub->context->now_ms || !overdue_left--)) break;
        flush(session, &bytes_left);
    }

    bytes_left = CN_MAX(bytes_left, 1); /* So that even these are never starved. */
    while (bytes_left > 0 && (session = TAILQ_FIRST(&hub->writers[URGENCY_BULK])))
        flush(session, &bytes_left);
}

static int64_t next_turn_ms(struct hub *hub)
{
    const struct session *unhurried = TAILQ_FIRST(&hub->writers[URGENCY_SOON]);
    if (!TAILQ_EMPTY(&hub->writers[URGENCY_PROMPT]) || !TAILQ_EMPTY(&hub->writers[URGENCY_BULK]) ||
        (unhurried && can_serve_unhurried(hub)) || can_resume_input(hub) ||
        lobby_has_work(&hub->lobby))
        return hub->context->now_ms;
    int64_t due_ms = timers_next_ms(&hub->context->timers);
    return unhurried ? CN_MIN(due_ms, overdue_at_ms(unhurried)) : due_ms;
}

int64_t hub_turn(struct hub *hub)
{
    struct context *context = hub->context;
    struct lobby *lobby = &hub->lobby;
    context_update_time(context);
    timers_fire(&context->timers, context->now_ms, TIMERS_PER_TURN);
    serve_backlog(hub, BACKLOG_SHORT);
    serve_backlog(hub, BACKLOG_LONG);
    lobby_turn(lobby);
    serve_writers(hub);
    lobby_turn(lobby); /* A room that members have just read to its end no longer counts. */
    if (hub->is_draining && !lobby->is_stopped && (lobby_is_settled(lobby) || lobby->is_failing))
        dismiss_all(&hub->drain_deadline);

    int64_t due_ms = next_turn_ms(hub);
    return due_ms == CN_NEVER ? -1 : CN_MAX(due_ms - context->now_ms, 0);
}

void hub_drain(struct hub *hub)
{
    struct context *context = hub->context;
    if (hub->is_draining) return;
    hub->is_draining = true;
    context_update_time(context);
    timer_set(&context->timers, &hub->drain_deadline, context->now_ms + DRAIN_MS_MAX);
}

bool hub_is_drained(const struct hub *hub)
{
    return hub->lobby.is_stopped && TAILQ_EMPTY(&hub->sessions);
}

bool hub_admits(struct hub *hub, struct account *account, const char *password,
                struct cn_refusal *refusal)
{
    if (!hub->has_password) return true;
    if (!password) return cn_refuse(refusal, CN_ERR_UNAUTHORIZED);
    return hub_check_guess(hub, account, password, &hub->salt, &hub->password, CN_ERR_WRONG_LOGIN,
                           refusal);
}

bool hub_check_guess(struct hub *hub, struct account *account, const char *guess,
                     const struct cn_digest *salt, const struct cn_digest *password,
                     enum cn_error if_wrong, struct cn_refusal *refusal)
{
    /* Before comparing, or a guesser who is past the rate would still learn of a hit. */
    struct allowance *allowance = &account->allowances[RATE_PASSWORD];
    int64_t wait_ms = allowance_wait_ms(hub->context, allowance, RATE_PASSWORD);
    if (wait_ms) return cn_refuse_for_now(refusal, wait_ms);

    struct cn_digest digest = secret_hash(guess, salt);
    if (secret_equal(&digest, password)) return true;
    allowance_take(hub->context, allowance, RATE_PASSWORD);
    log_abuse("%s gave a wrong password", account->address);
    return cn_refuse(refusal, if_wrong);
}
