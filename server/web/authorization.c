#include "server/web/authorization.h"

#include <sodium.h>
#include <string.h>

static char *credentials(char *header, const char *scheme)
{
    size_t length = strlen(scheme);
    if (strncasecmp(header, scheme, length) != 0 || header[length] != ' ') return nullptr;
    return header + length + strspn(header + length, " ");
}

const char *authorization_password(char *header)
{
    const char *encoded = credentials(header, "Basic");
    if (!encoded) return credentials(header, "Bearer");

    /* What is written stays behind what is still to be read. */
    size_t size;
    if (sodium_base642bin((unsigned char *)header, strlen(encoded), encoded, strlen(encoded), " ",
                          &size, nullptr, sodium_base64_VARIANT_ORIGINAL) != 0)
        return nullptr;
    header[size] = '\0';
    const char *colon = strchr(header, ':');
    return colon && strlen(header) == size ? colon + 1 : nullptr;
}
