model_folders = include_directories('.', 'capture', 'json', 'patterns', 'term')
model_dep = declare_dependency(
  link_with: static_library('sv-model',
    'sv-diagnostics.c', 'sv-error.c', 'sv-event.c', 'sv-memory.c', 'sv-names.c', 'sv-output.c', 'sv-source.c',
    'sv-failure.c', 'sv-large-arrays.c', 'sv-parallel.c', 'sv-spill.c', 'sv-span-replica.c', 'sv-titles.c',
    'sv-mask.c', 'sv-sources.c', 'sv-text-file.c', 'sv-text.c', 'sv-time.c', 'sv-utf16.c',
    'capture/sv-crc.c', 'capture/sv-entry.c', 'capture/sv-frame.c', 'capture/sv-journal.c',
    'capture/sv-notes.c',
    'json/sv-json-file.c', 'json/sv-json-scan.c', 'json/sv-json.c', 'json/sv-own-keys.c', 'json/sv-record-writer.c',
    'patterns/sv-braces.c', 'patterns/sv-regex.c',
    'term/sv-replay.c', 'term/sv-term-equal.c', 'term/sv-term-head.c', 'term/sv-term-number.c',
    'term/sv-term-crash.c', 'term/sv-term-elixir.c', 'term/sv-term-notation.c', 'term/sv-term-style.c',
    'term/sv-term-plain.c', 'term/sv-term-print.c', 'term/sv-term-text.c', 'term/sv-term.c',
    include_directories: model_folders,
    dependencies: [glib_dep, gio_dep, math_dep, dependency('libpcre2-8'), dependency('zlib')],
  ),
  include_directories: model_folders,
  dependencies: glib_dep,
)
