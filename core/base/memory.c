#include "core/base/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void cn_out_of_memory()
{
    fputs("connectn: out of memory\n", stderr);
    abort();
}

void *cn_alloc(size_t size)
{
    return cn_must(calloc(1, size));
}

void *cn_resize(void *block, size_t size)
{
    return cn_must(block ? realloc(block, size) : malloc(size));
}

void *cn_clone(const void *block, size_t size)
{
    return size ? memcpy(cn_resize(nullptr, size), block, size) : nullptr;
}

char *cn_clone_text(const char *text)
{
    return text ? cn_clone(text, strlen(text) + 1) : nullptr;
}
