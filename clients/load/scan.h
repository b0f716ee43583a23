/* Picks a move's fields out of a message. A server that batches its writes can deliver millions a
 * second, and parsing each in full would make this program the limit. */
#ifndef CN_CLIENTS_LOAD_SCAN_H
#define CN_CLIENTS_LOAD_SCAN_H
#include "clients/load/dialect.h"
#include "protocol/json_write.h"

typedef void cn_message_reader(struct cn_member *member, struct cn_span message);

CN_INLINE bool cn_scan_starts(struct cn_span message, const char *prefix)
{
    return message.size >= strlen(prefix) && memcmp(message.data, prefix, strlen(prefix)) == 0;
}

/* Just past `key`, or null. It looks first at `*offset`, and stores there where it found it. */
CN_INLINE const char *cn_scan_past(struct cn_span message, const char *key, uint16_t *offset)
{
    size_t size = strlen(key);
    const char *at = message.data + *offset;
    if (*offset + size > message.size || memcmp(at, key, size) != 0) {
        at = memmem(message.data, message.size, key, size);
        if (!at) return nullptr;
        *offset = (uint16_t)(at - message.data);
    }
    return at + size;
}

CN_INLINE int64_t cn_scan_integer(const char *at, const char *end)
{
    bool is_negative = at < end && *at == '-';
    uint64_t value = 0;
    at += is_negative;
    for (uint64_t digit; at < end && (digit = (uint64_t)(uint8_t)*at - '0') < 10; at++)
        value = value * 10 + digit;
    return (int64_t)(is_negative ? -value : value);
}

/* Reports the move in a message of compact JSON. */
CN_INLINE void cn_scan_move(struct cn_member *member, struct cn_span message)
{
    const char *end = message.data + message.size;
    const char *ply = cn_scan_past(message, "\"ply\":", &member->offsets[CN_SCANNED_PLY]);
    const char *col = cn_scan_past(message, "\"col\":", &member->offsets[CN_SCANNED_COL]);
    if (ply && col)
        cn_member_saw_move(member, cn_scan_integer(ply, end), cn_scan_integer(col, end));
    else
        cn_member_puzzled(member, "a move has no ply or column", message);
}

CN_INLINE void cn_scan_lines(struct cn_member *member, struct cn_span *input,
                             cn_message_reader *read_line)
{
    const char *at = input->data;
    const char *end = at + input->size;
    for (const char *newline; (newline = memchr(at, '\n', (size_t)(end - at))); at = newline + 1)
        read_line(member, (struct cn_span){at, (size_t)(newline - at)});
    *input = (struct cn_span){at, (size_t)(end - at)};
}
#endif
