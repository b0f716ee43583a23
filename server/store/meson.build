server_sources += files('memory.c', 'store.c')

server_deps += dependency('sqlite3')
server_sources += files(
  'archive.c',
  'archive_file.c',
  'archive_journal.c',
  'archive_pages.c',
  'archive_tails.c',
  'archive_tidy.c',
  'sqlite.c',
)
subdir('redis')
