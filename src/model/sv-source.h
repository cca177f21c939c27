/* Where events come from: a program, a connection or a file. */
#pragma once

#include "sv-text.h"

#include <stdatomic.h>

/* How a window should first show a source, unless the user has said. It is no part of a saved file. */
typedef struct {
  guint detail;
  const char *remark; /* static; says what that level hides */
} SvOpening;

/* The event that a window should open at: its source's first of this time and SvKind. */
typedef struct {
  gint64 ts;
  guint kind;
} SvLandmark;

/* Owned by its SvSources. The description never changes; any thread may read the counters. */
typedef struct {
  guint32 number;
  char *name;
  gint64 pid;     /* 0 if unknown */
  char *instance; /* the identity that a greeting gave, or NULL */
  /* The name of the format, for a file or a pipe that is its own source. NULL for a program. */
  const char *format;
  char *json; /* the value of sv_source */

  _Atomic guint64 n_events;
  _Atomic guint64 n_lost;
  _Atomic guint n_connections;
  _Atomic guint clocks; /* a bit for each SvClock that its events have had */
  /* NULL until its reader suggests them. Any thread may read them. */
  SvOpening *_Atomic opening;
  SvLandmark *_Atomic landmark;
} SvSource;

/* A growing list of sources, safe to use from any thread. */
typedef struct _SvSources SvSources;

SvSources *sv_sources_new (void);
SvSources *sv_sources_ref (SvSources *self);
void sv_sources_unref (SvSources *self);
/* Returns the source that already has @instance, if there is one. */
SvSource *sv_sources_add (SvSources *self, const char *name, gint64 pid, const char *instance,
                          const char *format);
guint32 sv_sources_get_count (SvSources *self);
SvSource *sv_sources_get (SvSources *self, guint32 number);

/* For the source's reader. Only the first suggestion of each sort counts. */
void sv_source_suggest_opening (SvSource *self, const SvOpening *opening);
void sv_source_suggest_landmark (SvSource *self, gint64 ts, guint kind);

/* "kitchen, pid 4121" */
void sv_source_append_description (const SvSource *self, GString *out);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SvSources, sv_sources_unref)
