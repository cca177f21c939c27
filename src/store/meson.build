store_dep = declare_dependency(
  link_with: static_library('sv-store',
    'sv-chunk.c', 'sv-order.c', 'sv-overlay.c', 'sv-pairing.c', 'sv-queues.c', 'sv-snapshot.c', 'sv-store.c',
    'sv-table.c',
    dependencies: model_dep,
  ),
  include_directories: '.',
  dependencies: model_dep,
)
