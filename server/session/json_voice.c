#include "protocol/event.h"
#include "protocol/typed/command.h"
#include "server/session/session.h"
#include "server/session/task.h"
#include "server/session/typed_voice.h"

static void hear(struct session *session, struct cn_span line)
{
    const char *nearest = nullptr;
    if (!session->has_chosen_voice && *line.data != '{' && cn_command_is_known(line, &nearest)) {
        typed_voice_take_over(session, line);
        return;
    }
    struct task *task = task_create(session);
    struct cn_refusal refusal;
    bool is_valid = cn_request_parse(line, &task->request, &refusal);
    if (!session->has_chosen_voice) session->has_chosen_voice = cJSON_IsObject(task->request.tree);
    if (!is_valid && nearest) {
        cn_refuse_saying(
            &refusal, refusal.error,
            "the line is neither JSON nor a command: did you mean %s? Type that, or help", nearest);
    }
    if (is_valid)
        task_run(task);
    else
        task_refuse(task, &refusal);
}

static void word_reply(struct session *, struct cn_buffer *out, const struct cn_reply *reply)
{
    cn_reply_write(out, reply);
}

static void tell(struct member *member, struct cn_buffer *out)
{
    const struct table *table = member->guest.table;
    if (member->cursor.seq >= member->past_seq) {
        line_cache_write(member->session->hub->lines, out, table, &member->cursor);
        return;
    }
    struct cn_event_space space;
    struct cn_event event;
    cn_log_read(&table->log, &member->cursor, &event, &space);
    cn_event_write(out, table->name, &event, CN_TELL_PAST);
}

const struct voice json_voice = {.hear = hear, .reply = word_reply, .tell = tell};
