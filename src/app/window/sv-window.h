/* One window: a session, and the widgets that show it. */
#pragma once

#include "sv-compare-session.h"
#include "sv-notifier.h"
#include "sv-runner.h"
#include "sv-session.h"

#define SV_TYPE_WINDOW (sv_window_get_type ())
G_DECLARE_FINAL_TYPE (SvWindow, sv_window, SV, WINDOW, AdwApplicationWindow)

typedef struct {
  const SvViewSpec *spec;
  SvTimeAxis axis;
  double zoom;
  gboolean wants_last_zoom, wants_last_time_column; /* in place of those two */
  gboolean is_following;
  SvReaderOptions reading;  /* for files that are opened later */
  const char *title;        /* may be NULL */
  const char *listen_error; /* may be NULL */
  const char *token_file;   /* for programs that are run; may be NULL, and outlives the window */
} SvWindowOptions;

SvWindow *sv_window_new (GtkApplication *application, SvDocument *document, const SvWindowOptions *options);
/* A window that compares two @runs, which may be open elsewhere. It takes its view from the second. */
SvWindow *sv_window_new_comparison (GtkApplication *application, const SvCompareRun *runs,
                                    const SvWindowOptions *options);
/* A window with the same settings. Its filters are kept if @document is the same. */
SvWindow *sv_window_open_another (SvWindow *self, SvDocument *document);
/* A window other than @except that shows @document, or any document if that is NULL; or NULL. */
SvWindow *sv_window_find (GtkApplication *application, SvDocument *document, SvWindow *except);
SvSession *sv_window_get_session (SvWindow *self);
SvNotifier *sv_window_get_notifier (SvWindow *self);
SvRunner *sv_window_get_runner (SvWindow *self);
/* An empty one that reads files as the window's own does. */
SvDocument *sv_window_make_document (SvWindow *self);
/* Adds files to the window's document. */
void sv_window_read (SvWindow *self, const char *const *paths, SvReadMode mode);
void sv_window_add_accelerators (GtkApplication *application);
