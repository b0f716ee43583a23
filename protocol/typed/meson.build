protocol_sources += files(
  'answer.c',
  'command.c',
  'line.c',
  'listing.c',
  'options.c',
  'scene.c',
  'screen.c',
  'view.c',
  'window.c',
)
