/* The questions that a node asks Redis outside its batches. */
#include <stdlib.h>

#include "server/store/redis/node.h"

struct question {
    struct store_query *query;
    void (*take_answer)(const struct question *question, const redisReply *reply);
    uint32_t limit;
};

static void on_answer(void *data, const redisReply *reply)
{
    struct question *question = data;
    struct store_query *query = question->query;
    if (reply)
        question->take_answer(question, reply);
    else
        query->error = CN_ERR_UNAVAILABLE;
    free(question);
    query->done(query);
}

static void ask(struct redis_node *node, struct redis_command *command, struct question question)
{
    struct question *kept = cn_clone(&question, sizeof question);
    if (node->has_lease) {
        redis_link_send(node->client.link, command,
                        (struct redis_handler){on_answer, kept, nullptr});
    } else {
        cn_buffer_finish(&command->words);
        on_answer(kept, nullptr);
    }
}

static void take_piece(const struct question *question, const redisReply *reply)
{
    enum { SIZE, PIECE };
    struct store_query *query = question->query;
    query->log_size = (size_t)reply->element[SIZE]->integer;
    if (query->log_size == 0) query->error = CN_ERR_NO_SUCH_RECORD;
    cn_buffer_add(&query->result, reply->element[PIECE]->str, reply->element[PIECE]->len);
}

void node_read(struct store *store, const char *record, size_t offset, struct store_query *query)
{
    struct redis_command command = redis_client_call(&node_of(store)->client, SCRIPT_READ);
    redis_command_add_text(&command, record);
    redis_command_add_number(&command, (int64_t)offset);
    redis_command_add_number(&command, (int64_t)(offset + STORE_READ_BYTES - 1));
    ask(node_of(store), &command, (struct question){query, .take_answer = take_piece});
}

static void take_rows(const struct question *question, const redisReply *rows)
{
    struct store_query *query = question->query;
    for (uint32_t i = 0; i < rows->elements && store_begin_row(query, question->limit - i); i++)
        cn_buffer_add(&query->result, rows->element[i]->str, rows->element[i]->len);
}

void node_list(struct store *store, const char *after, uint32_t limit, struct store_query *query)
{
    struct redis_command command = redis_client_call(&node_of(store)->client, SCRIPT_LIST);
    redis_command_add_text(&command, after);
    redis_command_add_number(&command, (int64_t)limit + 1); /* To learn if there are more. */
    ask(node_of(store), &command, (struct question){query, take_rows, limit});
}

static void take_name(const struct question *question, const redisReply *name)
{
    cn_buffer_add(&question->query->result, name->str, name->len);
}

void node_match(struct store *store, const char *queue, const char *after, const char *proposal,
                uint32_t seats, struct store_query *query)
{
    struct redis_command command = redis_client_call(&node_of(store)->client, SCRIPT_MATCH);
    redis_command_add_text(&command, queue);
    redis_command_add_text(&command, after);
    redis_command_add_text(&command, proposal);
    redis_command_add_number(&command, seats);
    ask(node_of(store), &command, (struct question){query, .take_answer = take_name});
}
