/* The files of clients/web, which embed.py builds into the server. */
#ifndef SERVER_WEB_PAGE_H
#define SERVER_WEB_PAGE_H
#include <stddef.h>

struct page_file {
    const char *name, *type;
    const unsigned char *bytes;
    size_t size;
};

extern const struct page_file page_files[]; /* The last has no name. */
#endif
