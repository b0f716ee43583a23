#include "protocol/json_write.h"

#include <assert.h>
#include <cJSON.h>

#define TENS(t) t "0" t "1" t "2" t "3" t "4" t "5" t "6" t "7" t "8" t "9"

static char *write_pair(char *at, uint32_t pair)
{
    static const char pairs[] = TENS("0") TENS("1") TENS("2") TENS("3") TENS("4") TENS("5")
        TENS("6") TENS("7") TENS("8") TENS("9");
    memcpy(at, &pairs[2 * pair], 2);
    return at + 2;
}

/* Exactly four digits, and then one to four. */
static char *write_quad(char *at, uint32_t quad)
{
    return write_pair(write_pair(at, quad / 100), quad % 100);
}

static char *write_leading_quad(char *at, uint32_t quad)
{
    if (quad >= 1000) return write_quad(at, quad);
    if (quad >= 10 && quad < 100) return write_pair(at, quad);
    *at++ = (char)('0' + (quad < 10 ? quad : quad / 100));
    return quad < 10 ? at : write_pair(at, quad % 100);
}

char *cn_write_long_digits(char *at, uint64_t number)
{
    constexpr int QUAD = 10'000;
    constexpr int OCTET = QUAD * QUAD;
    if (number < QUAD) return write_leading_quad(at, (uint32_t)number);
    uint32_t low = (uint32_t)(number % OCTET);
    at = number < OCTET ? write_leading_quad(at, low / QUAD)
                        : write_quad(cn_write_long_digits(at, number / OCTET), low / QUAD);
    return write_quad(at, low % QUAD);
}

void cn_json_put_string(struct cn_buffer *out, const char *text)
{
    /* An escape takes up to six bytes, and cJSON asks for five to spare. */
    size_t space = 6 * strlen(text) + sizeof "\"\"" + 5;
    char *at = cn_buffer_reserve(out, space);
    cJSON string = {.type = cJSON_String, .valuestring = (char *)text};
    [[maybe_unused]] bool printed = cJSON_PrintPreallocated(&string, at, (int)space, false);
    assert(printed);
    out->size += strlen(at);
}

void cn_json_put_seconds(struct cn_buffer *out, const char *key, uint32_t ms)
{
    cn_json_put_whole(out, key, ms / 1000);
    if (ms % 1000 == 0) return;
    cn_buffer_printf(out, ".%03u", (unsigned)(ms % 1000));
    while (out->data[out->size - 1] == '0') out->size--;
}
