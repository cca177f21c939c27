/* The filter language of the filter bar, --where and --match. docs/reference/filters.md describes it. */
#pragma once

#include "sv-snapshot.h"

#include <gio/gio.h>

/* Immutable, so any thread may use it. */
typedef struct _SvFilter SvFilter;

/* An empty text matches every event. The error is SV_ERROR_USAGE, and has three lines: the cause and the
 * fix, the text, and a caret under the place. */
SvFilter *sv_filter_parse (const char *text, GError **error);
SvFilter *sv_filter_ref (SvFilter *self);
void sv_filter_unref (SvFilter *self);
const char *sv_filter_get_text (const SvFilter *self);
/* Whether the verdict on an event can change as others arrive. */
gboolean sv_filter_depends_on_later_events (const SvFilter *self);
/* Whether it can change with an actor's title. */
gboolean sv_filter_reads_titles (const SvFilter *self);
/* Whether it looks at contents or unknown keys, so that its text may quote them. */
gboolean sv_filter_reads_contents (const SvFilter *self);

/* What is wrong with a filter's text. */
typedef struct {
  gsize start, end; /* in bytes */
  char *message;
  char *fix; /* what to put between @start and @end, or NULL */
} SvFilterProblem;

/* For those who show the place in their own way. */
SvFilter *sv_filter_parse_with_problem (const char *text, SvFilterProblem *problem);
void sv_filter_problem_clear (SvFilterProblem *problem);

/* Writes @text so that a filter reads it back as one value. */
void sv_filter_append_quoted (GString *out, SvText text);
/* The same, but a plain word goes without quotes. */
void sv_filter_append_name (GString *out, SvText text);
/* The text of a filter that passes what both @self, which may be NULL, and @test pass. If @test is there
 * already, as its last condition, it is taken away instead. */
char *sv_filter_toggle_test (const SvFilter *self, const char *test);

/* The texts of the tests that must all hold, in their written order. */
GPtrArray *sv_filter_split (const SvFilter *self);

/* A filter at work on one snapshot, for one thread at a time. The filter, the snapshot and the cancellable,
 * which may be NULL, must outlive it. */
typedef struct _SvFilterRun SvFilterRun;

SvFilterRun *sv_filter_run_new (const SvFilter *filter, const SvSnapshot *snapshot,
                                GCancellable *cancellable);
void sv_filter_run_free (SvFilterRun *self);
/* A loss is judged like any other event: it is for a view to let it through. */
gboolean sv_filter_run_matches (SvFilterRun *self, SvEventId event);
/* Clears the bits of those events of @block that do not match, and returns how many it cleared. */
guint sv_filter_run_narrow (SvFilterRun *self, const SvBlock *block, guint64 *bits);
/* Call this before trusting the verdicts. It fails once a regular expression has been cancelled
 * (G_IO_ERROR_CANCELLED) or has given up (SV_ERROR_FAILED); from that event on, nothing matched. */
gboolean sv_filter_run_check (const SvFilterRun *self, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SvFilter, sv_filter_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SvFilterRun, sv_filter_run_free)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (SvFilterProblem, sv_filter_problem_clear)
