subdir('compare')

analysis_folders = include_directories('.', 'actors', 'calls', 'check', 'compare', 'conversations', 'findings')
analysis_dep = declare_dependency(
  link_with: static_library('sv-analysis',
    'sv-event-cursor.c', 'sv-numbering.c', 'sv-quantile.c', 'sv-step.c',
    'actors/sv-arrangement.c', 'actors/sv-traffic.c',
    'calls/sv-audit.c', 'calls/sv-call-tree.c', 'calls/sv-calls.c', 'calls/sv-groups.c', 'calls/sv-key-pass.c', 'calls/sv-keys.c',
    'calls/sv-ranges.c', 'calls/sv-stats.c', 'calls/sv-tracebacks.c', 'calls/sv-trees.c',
    'check/sv-check.c', 'check/sv-diagram-file.c', 'check/sv-mermaid-parser.c', 'check/sv-mermaid-text.c',
    'check/sv-arrow-matcher.c', 'check/sv-remainder.c', 'check/sv-scenario-run.c', 'check/sv-scenario.c',
    'check/sv-wildcard.c',
    'conversations/sv-cuts.c', 'conversations/sv-peers.c', 'conversations/sv-step-merging.c',
    'conversations/sv-shapes.c', 'conversations/sv-step-times.c', 'conversations/sv-steps.c',
    'findings/sv-anomalies.c', 'findings/sv-consequences.c', 'findings/sv-conversation-list.c',
    'findings/sv-deadlocks.c', 'findings/sv-deviations.c', 'findings/sv-failures.c', 'findings/sv-finding.c',
    'findings/sv-findings.c', 'findings/sv-hangs.c', 'findings/sv-missing-steps.c', 'findings/sv-oddities.c',
    'findings/sv-rare-orders.c', 'findings/sv-rare-steps.c', 'findings/sv-replies.c',
    'findings/sv-slow-calls.c',
    compare_sources,
    include_directories: analysis_folders,
    dependencies: [view_dep, math_dep],
  ),
  include_directories: analysis_folders,
  dependencies: view_dep,
)
