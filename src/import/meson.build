# The formats' folders are on the include path only here and in their tests, so no layer above knows a format.
format_folders = include_directories(
  'capture', 'chrome', 'erlang', 'har', 'json', 'logs', 'pcap', 'pcap/dissect', 'pony', 'records', 'spans', 'spans/live', 'spans/otlp', 'strace',
)
subdir('spans/otlp')
ready_mappings = import('gnome').compile_resources('sv-ready-mappings', '../../data/mappings/mappings.gresource.xml',
  source_dir: '../../data/mappings',
  c_name: 'sv_ready_mappings',
)
import_folders = include_directories('.', 'mapping')
subdir('pcap')
import_dep = declare_dependency(
  link_with: static_library('sv-import',
    'sv-formats.c', 'sv-held-inputs.c', 'sv-importer.c', 'sv-journal-reader.c',
    'sv-reader-flags.c', 'sv-unpacker.c',
    'capture/sv-capture-reader.c',
    'chrome/sv-chrome-async.c', 'chrome/sv-chrome-flows.c', 'chrome/sv-chrome-reader.c',
    'chrome/sv-chrome-spans.c', 'chrome/sv-entry-buffer.c', 'chrome/sv-lane-claims.c',
    'chrome/sv-trace-entry.c', 'chrome/sv-trace-input.c', 'chrome/sv-trace-threads.c',
    'erlang/sv-call-stacks.c', 'erlang/sv-erlang-files.c', 'erlang/sv-erlang-formats.c',
    'erlang/sv-erlang-item.c', 'erlang/sv-et-shortcut.c', 'erlang/sv-labels.c', 'erlang/sv-message-matcher.c',
    'erlang/sv-node-events.c', 'erlang/sv-node-reader.c', 'erlang/sv-processes.c', 'erlang/sv-trace-frame.c', 'erlang/sv-trace-log.c',
    'erlang/sv-event-maker.c', 'erlang/sv-process-titles.c', 'erlang/sv-record-definitions.c', 'erlang/sv-translator.c', 'erlang/sv-wrap-set.c',
    'har/sv-har-entry.c', 'har/sv-har-reader.c', 'har/sv-har-url.c',
    'json/sv-json-mend.c', 'json/sv-json-peek.c', 'json/sv-json-skip.c', 'json/sv-json-stream.c',
    'logs/sv-csv-header.c', 'logs/sv-csv-reader.c', 'logs/sv-csv-rows.c', 'logs/sv-json-log-reader.c',
    'logs/sv-line-cutter.c', 'logs/sv-line-log-reader.c', 'logs/sv-log-clock.c', 'logs/sv-log-events.c',
    'logs/sv-log-fields.c', 'logs/sv-log-matcher.c', 'logs/sv-log-record.c', 'logs/sv-log-sniff.c',
    'logs/sv-logfmt.c',
    'mapping/sv-log-mapping.c', 'mapping/sv-log-trial.c', 'mapping/sv-mapping-file.c',
    'mapping/sv-mapping-flags.c', 'mapping/sv-mapping-sample.c', 'mapping/sv-time-format.c', ready_mappings,
    pcap_sources,
    'pony/sv-pony-events.c', 'pony/sv-pony-lanes.c', 'pony/sv-pony-reader.c', 'pony/sv-pony-record.c',
    'records/sv-record-decoder.c', 'records/sv-record-reader.c', 
    'records/sv-record-size.c', 'records/sv-record.c', 'records/sv-ts-parser.c',
    'spans/sv-jaeger.c', 'spans/sv-span-draft.c', 'spans/sv-span-events.c',
    'spans/sv-span-ledger.c', 'spans/sv-span-links.c', 'spans/sv-span-parts.c', 'spans/sv-span-peer.c',
    'spans/sv-span-pool.c', 'spans/sv-span-reader.c', 'spans/sv-span-release.c', 'spans/sv-span-status.c',
    'spans/sv-span-walk.c', 'spans/sv-zipkin-v1.c', 'spans/sv-zipkin.c',
    'spans/live/sv-span-history.c', 'spans/live/sv-span-journal.c', 'spans/live/sv-span-live.c',
    'spans/live/sv-span-readiness.c', 'spans/live/sv-span-recall.c', otlp_sources,
    'strace/sv-strace-arguments.c', 'strace/sv-strace-clock.c', 'strace/sv-strace-echo.c',
    'strace/sv-strace-events.c', 'strace/sv-strace-line.c', 'strace/sv-strace-queue.c',
    'strace/sv-strace-reader.c', 'strace/sv-strace-sniff.c', 'strace/sv-strace-sockets.c',
    'strace/sv-strace-tasks.c', 'strace/sv-strace-titles.c', 'strace/sv-syscalls.c',
    include_directories: [format_folders, import_folders],
    dependencies: [cc.find_library('csv', has_headers: 'csv.h'), gio_dep, model_dep,
      protobuf_dep, dependency('zlib'), dependency('libzstd'), dependency('liblz4')],
  ),
  include_directories: import_folders,
  dependencies: model_dep,
)
formats_dep = declare_dependency(include_directories: format_folders, dependencies: import_dep)
