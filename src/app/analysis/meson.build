analysis_sources = files(
  'sv-analysis-actions.c', 'sv-auditor.c', 'sv-event-reports.c', 'sv-question-bar.c', 'sv-report.c',
  'sv-report-row.c', 'sv-report-table.c', 'sv-statistics-window.c', 'sv-summary-reports.c',
  'sv-traceback-view.c', 
)
