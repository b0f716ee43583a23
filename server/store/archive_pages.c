/* Logs cut into pages of one size, so that an offset tells which row holds it. */
#include "server/store/archive_state.h"

/* Four fill one of SQLite's own, and the last is cheap to write again. */
constexpr size_t PAGE_BYTES = 1000;
constexpr int PAGES_PER_ROOM = 1 << 26;

static int64_t page_id(int64_t room, size_t offset)
{
    return (int64_t)((uint64_t)room * PAGES_PER_ROOM + offset / PAGE_BYTES);
}

void pages_append(struct archive_file *file, int64_t room, size_t offset, struct cn_span bytes)
{
    for (size_t done = 0, size; done < bytes.size; done += size) {
        size = CN_MIN(bytes.size - done, PAGE_BYTES - (offset + done) % PAGE_BYTES);
        sqlite3_stmt *insert = FILE_PREPARE(file,
                                            "INSERT INTO pages VALUES (?1, ?2) ON CONFLICT (id)"
                                            " DO UPDATE SET bytes = CAST(bytes || ?2 AS BLOB)",
                                            page_id(room, offset + done));
        if (!insert) return;
        sqlite3_bind_blob64(insert, 2, bytes.data + done, size, SQLITE_STATIC);
        file_finish(file, insert);
    }
}

void pages_delete_from(struct archive_file *file, int64_t room, size_t offset)
{
    file_finish(file, FILE_PREPARE(file, "DELETE FROM pages WHERE id >= ? AND id < ?",
                                   page_id(room, offset), page_id(room + 1, 0)));
}

bool pages_read(struct archive_file *file, int64_t room, size_t offset, size_t end,
                struct cn_buffer *out)
{
    if (offset >= end) return true;
    sqlite3_stmt *pages =
        FILE_PREPARE(file, "SELECT id, bytes FROM pages WHERE id BETWEEN ? AND ? ORDER BY id",
                     page_id(room, offset), page_id(room, end - 1));
    while (file_step(file, pages)) {
        struct cn_span page = file_column_bytes(pages, 1);
        size_t skipped = offset % PAGE_BYTES;
        bool is_next = sqlite3_column_int64(pages, 0) == page_id(room, offset);
        if (!is_next || page.size <= skipped) continue;
        size_t size = CN_MIN(page.size - skipped, end - offset);
        cn_buffer_add(out, page.data + skipped, size);
        offset += size;
    }
    return offset == end;
}
