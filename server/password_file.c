#include "server/password_file.h"

#include <errno.h>
#include <stdio.h>

#include "protocol/request.h"
#include "protocol/text.h"
#include "server/base/log.h"

char *password_file_read(const char *path)
{
    char bytes[4 * CN_PASSWORD_BYTES_MAX];
    FILE *file = fopen(path, "rbe");
    size_t size = file ? fread(bytes, 1, sizeof bytes - 1, file) : 0;
    if (!file || ferror(file)) log_fatal("cannot read %s: %s", path, strerror(errno));
    fclose(file);
    if (memchr(bytes, '\0', size) || !cn_text_is_utf8(bytes, size))
        log_fatal("%s is not UTF-8 text: save it as that", path);
    bytes[size++] = '\n';

    struct cn_framer framer = {};
    struct cn_span input = {bytes, size};
    struct cn_frame line = cn_framer_next(&framer, &input);
    if (line.kind != CN_FRAME_LINE || line.text.size > CN_PASSWORD_BYTES_MAX)
        log_fatal("%s must hold a password of 1 to %zu bytes", path, CN_PASSWORD_BYTES_MAX);
    char *password = cn_must(strndup(line.text.data, line.text.size));
    if (cn_framer_next(&framer, &input).kind != CN_FRAME_NONE)
        log_fatal("%s has more than one line: it must hold the password alone", path);
    cn_framer_finish(&framer);
    return password;
}
