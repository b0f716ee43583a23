#include "clients/arena/search_path.h"

#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>
#include <uv.h>

#include "core/base/buffer.h"

static bool is_in_build_tree(const char *own_folder)
{
    struct cn_buffer server = {};
    cn_buffer_printf(&server, "%s/../../server/connectn-server", own_folder);
    bool is_there = access(cn_buffer_text(&server), X_OK) == 0;
    cn_buffer_finish(&server);
    return is_there;
}

static char *search_path(bool own_folder_first)
{
    char program[PATH_MAX] = "/";
    uv_exepath(program, &(size_t){sizeof program});
    const char *folder = dirname(program), *inherited = getenv("PATH");

    struct cn_buffer out = {};
    cn_buffer_add_text(&out, "PATH=");
    if (own_folder_first) cn_buffer_printf(&out, "%s:", folder);
    if (is_in_build_tree(folder))
        cn_buffer_printf(&out, "%s/../../server:%s/../bot:", folder, folder);
    cn_buffer_printf(&out, "%s:%s", inherited ? inherited : "/usr/bin:/bin", folder);
    return cn_buffer_text(&out);
}

char *cn_search_path_for_server()
{
    return search_path(true);
}

char *cn_search_path_for_bots()
{
    return search_path(false);
}
