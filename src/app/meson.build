subdir('analysis')

seqview = executable('seqview',
  'main.c', 'sv-actor-panel.c', 'sv-canvas.c', 'sv-canvas-input.c', 'sv-canvas-scroll.c',
  'sv-category-list.c', 'sv-contents-view.c', 'sv-find-bar.c', 'sv-focus-keeper.c', 'sv-inspector.c', 'sv-json-tree.c',
  'sv-placeholder.c', 'sv-session.c', 'sv-source-panel.c', 'sv-status-bar.c', 'sv-steerer.c',
  'sv-steering-dialog.c', 'sv-view-actions.c', 'sv-widgets.c',
  'sv-window-saving.c', 'sv-window-spool.c',
  'sv-window.c', 'sv-window-files.c', 'sv-window-jobs.c', 'sv-window-opening.c', 'sv-window-print.c',
  'sv-filter-actions.c', 'sv-filter-bar.c', 'sv-filter-popup.c',
  'sv-term-actions.c', 'sv-term-items.c',
  'sv-actions.c', 'sv-bookmark-actions.c', 'sv-bookmark-panel.c', 'sv-call-actions.c', 'sv-notice-bar.c',
  'sv-overview-strip.c', 'sv-prompt.c', 'sv-source-actions.c', 'sv-span-fields.c', 'sv-window-views.c',
  analysis_sources, ui_resources,
  include_directories: 'analysis',
  # Later versions deprecate calls that these still need.
  c_args: [version_define, '-DGDK_VERSION_MIN_REQUIRED=GDK_VERSION_4_8', '-DADW_VERSION_MIN_REQUIRED=ADW_VERSION_1_2'],
  dependencies: [
    analysis_dep, collect_dep, export_dep,
    dependency('gtk4', version: '>= 4.8'), dependency('libadwaita-1', version: '>= 1.2'),
  ],
  install: true,
)
