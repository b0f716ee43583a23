#ifndef SERVER_PASSWORD_FILE_H
#define SERVER_PASSWORD_FILE_H

/* The one line that the file holds, which the caller frees. It is cut and trimmed as a typed line
 * is. If the file holds no usable password, it says why and exits. */
char *password_file_read(const char *path);
#endif
