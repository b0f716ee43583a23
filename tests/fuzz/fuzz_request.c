/* Any line must be taken or refused, and whatever of it is sent back must be sound JSON. */
#include "protocol/json_write.h"
#include "protocol/reply.h"
#include "protocol/text.h"
#include "tests/fuzz/fuzz.h"

static void check_reply(const struct cn_request *request, const struct cn_refusal *refusal)
{
    struct cn_reply reply = {.kind = CN_REPLY_PONG, .id = request->id, .room = request->room};
    if (refusal) {
        assert(refusal->error != CN_OK && cn_text_length(refusal->message) > 0);
        reply.kind = CN_REPLY_ERROR;
        reply.refusal = refusal;
    }
    struct cn_buffer line = {};
    cn_reply_write(&line, &reply);

    cJSON *tree = assert_one_json_line(&line);
    const cJSON *id = cJSON_GetObjectItem(tree, "id");
    assert(request->id.is_given == (id != nullptr));
    assert(!id || cJSON_Compare(id, cJSON_GetObjectItem(request->tree, "id"), true));
    cJSON_Delete(tree);
    cn_buffer_finish(&line);
}

/* Rules that were taken must come back the same from the wire and from a disk. */
static void check_rules(const struct cn_asked_rules *asked)
{
    struct cn_buffer line = {}, packed = {};
    cn_json_begin(&line, "join");
    cn_json_put_word(&line, "room", "again");
    cn_rules_put(&line, &asked->rules);
    cn_buffer_add_text(&line, "}");

    struct cn_request again;
    struct cn_refusal refusal;
    bool is_taken = cn_request_parse(span_of(&line), &again, &refusal);
    assert(is_taken && cn_rules_agree(asked, &again.asked.rules, &refusal));

    struct cn_rules stored;
    int64_t opening[CN_OPENING_MAX];
    cn_rules_pack(&packed, &asked->rules);
    struct cn_unpacker in = {.at = packed.data, .end = packed.data + packed.size};
    cn_rules_unpack(&in, &stored, opening);
    assert(!in.failed && cn_rules_agree(&again.asked, &stored, &refusal));
    assert(cn_rules_check(&stored) == cn_rules_check(&asked->rules));

    if (!cn_rules_agree(asked, &cn_default_rules, &refusal))
        assert(cn_text_length(refusal.message) > 0);
    cn_request_finish(&again);
    cn_buffer_finish(&packed);
    cn_buffer_finish(&line);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct cn_request request;
    struct cn_refusal refusal;
    bool is_taken =
        cn_request_parse((struct cn_span){(const char *)data, size}, &request, &refusal);
    check_reply(&request, is_taken ? nullptr : &refusal);
    if (is_taken) {
        assert(!request.name || strlen(request.name) <= CN_NAME_BYTES_MAX);
        assert(!request.text || strlen(request.text) <= CN_CHAT_BYTES_MAX);
        if (request.given & CN_FIELD(RULES)) check_rules(&request.asked);
    }
    cn_request_finish(&request);
    return 0;
}
