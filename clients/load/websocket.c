#include "clients/load/websocket.h"

#include <assert.h>

enum { FINAL = 0x80, MASKED = 0x80, OPCODE_BITS = 0x0f, SIZE_FOLLOWS = 126 };

void cn_websocket_upgrade(struct cn_member *member, const char *path)
{
    cn_buffer_printf(&member->link.out,
                     "GET %s HTTP/1.1\r\nHost: %s\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
                     "Sec-WebSocket-Version: 13\r\n"
                     "Sec-WebSocket-Key: Y29ubmVjdG4tbG9hZC13cw==\r\n\r\n",
                     path, member->node->name);
}

void cn_websocket_wrap(struct cn_buffer *out, size_t start, enum cn_websocket_opcode opcode)
{
    /* Random masks guard against a payload that a stranger chose, and none here is. */
    static const uint8_t mask[] = {0x5a, 0x17, 0xc3, 0x8e};
    size_t size = out->size - start;
    assert(size <= UINT16_MAX);
    bool is_short = size < SIZE_FOLLOWS;
    uint8_t head[] = {FINAL | opcode, MASKED | (is_short ? size : SIZE_FOLLOWS), size >> 8, size};
    size_t head_size = is_short ? 2 : 4;

    cn_buffer_reserve(out, head_size + sizeof mask);
    out->size += head_size + sizeof mask;
    uint8_t *frame = (uint8_t *)out->data + start;
    uint8_t *payload = frame + head_size + sizeof mask;
    for (size_t i = size; i-- > 0;) payload[i] = frame[i] ^ mask[i % sizeof mask];
    memcpy(mempcpy(frame, head, head_size), mask, sizeof mask);
}

void cn_websocket_send(struct cn_member *member, enum cn_websocket_opcode opcode,
                       struct cn_span message)
{
    size_t start = member->link.out.size;
    cn_buffer_add(&member->link.out, message.data, message.size);
    cn_websocket_wrap(&member->link.out, start, opcode);
}

static struct cn_span take(struct cn_span *input, size_t size)
{
    *input = (struct cn_span){input->data + size, input->size - size};
    return (struct cn_span){input->data - size, size};
}

static void read_upgrade(struct cn_member *member, struct cn_span *input)
{
    static const char switching[] = "HTTP/1.1 101";
    if (input->size >= strlen(switching) && !cn_scan_starts(*input, switching)) {
        cn_member_puzzled(member, "no WebSocket was offered; is this the HTTP port? It answered",
                          *input);
        return;
    }
    const char *blank_line = memmem(input->data, input->size, "\r\n\r\n", 4);
    if (!blank_line) return;
    take(input, (size_t)(blank_line + 4 - input->data));
    member->is_upgraded = true;
}

void cn_websocket_read(struct cn_member *member, struct cn_span *input,
                       cn_message_reader *read_message)
{
    if (!member->is_upgraded) read_upgrade(member, input);
    while (member->is_upgraded && input->size >= 2) {
        const uint8_t *frame = (const uint8_t *)input->data;
        if (!(frame[0] & FINAL) || frame[1] > SIZE_FOLLOWS) {
            cn_member_fail(member, "a WebSocket frame is split, masked or over 64 KiB");
            return;
        }
        size_t head_size = frame[1] == SIZE_FOLLOWS ? 4 : 2;
        if (input->size < head_size) return;
        size_t size = frame[1] == SIZE_FOLLOWS ? (size_t)frame[2] << 8 | frame[3] : frame[1];
        if (input->size < head_size + size) return;

        take(input, head_size);
        struct cn_span payload = take(input, size);
        switch (frame[0] & OPCODE_BITS) {
        case CN_WEBSOCKET_TEXT:
        case CN_WEBSOCKET_BINARY: read_message(member, payload); break;
        case CN_WEBSOCKET_PING: cn_websocket_send(member, CN_WEBSOCKET_PONG, payload); break;
        case CN_WEBSOCKET_CLOSE: cn_member_fail(member, "the server closed the WebSocket"); break;
        default: break;
        }
    }
}
