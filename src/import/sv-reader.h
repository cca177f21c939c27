/* The interface of every input format. Bytes may be cut anywhere, so a socket, a pipe and a file share one
 * reader. To add a format, write a reader and give it a row in sv-formats.c. */
#pragma once

#include "sv-diagnostics.h"
#include "sv-reader-options.h"
#include "sv-sink.h"

typedef enum {
  SV_TRANSPORT_FILE,
  SV_TRANSPORT_PIPE,   /* framed like a file, timed like a socket */
  SV_TRANSPORT_SOCKET, /* strictly one record a line */
} SvTransport;

#define SV_READ_PADDING 128

typedef struct _SvHeldInputs SvHeldInputs;

/* Between a file's input and a reader that keeps its items back in a held input; see sv-held-inputs.h. */
typedef struct {
  gboolean may_outlast; /* they may wait for the files that follow */
  guint64 n_held;       /* while there are any, the reader wants more pauses */
} SvHolding;

typedef struct _SvReaderContext SvReaderContext;

/* Borrowed by the reader for its whole life. */
struct _SvReaderContext {
  const char *name;        /* for diagnostics */
  const char *source_name; /* for events that name no source of their own */
  gint64 source_pid;
  gint64 last_written; /* a file's time of modification, in seconds since 1970; 0 if there is none */
  guint64 size;        /* of a file that will not grow, guessed if it is packed; else 0 */
  SvTransport transport;
  SvReaderOptions options;
  const char *token; /* if set, the input must open with a greeting that holds it */
  SvSources *sources;
  SvDiagnostics *diagnostics;
  SvSink *sink;
  GData **shared;            /* what the readers of one collector keep in common; may be NULL */
  SvHeldInputs *held_inputs; /* what they hold back in common; may be NULL */
  /* For a capture file that was mapped before: so many of @sources are its own already. */
  guint32 n_mapped_sources;
  SvHolding *holding; /* may be NULL */
  /* Where bytes are fed from, with SV_READ_PADDING more after it; may be absent. Those that a NUL follows
   * there can be scanned in place. */
  SvText padded_block;

  /* The importer sets these for its reader. */
  GPtrArray *own_sources;
  /* Offers @entries to the SvFormat.recover of every format. */
  void (*recover) (const GQueue *entries, const SvReaderContext *context);
};

typedef struct _SvReader SvReader;

/* No format is told by more than this. */
#define SV_MAX_SNIFFED_SIZE 65536

typedef enum {
  SV_SNIFF_NO,
  SV_SNIFF_YES,
  SV_SNIFF_MORE, /* cannot tell yet */
} SvSniff;

typedef struct {
  guint64 n_taken, n_rejected;
} SvTally;

/* Input that a reader has taken, and whose events wait for another program. */
typedef struct {
  int fd;           /* readable when the reader can go on; -1 if nothing waits */
  gboolean is_full; /* it wants no more input meanwhile */
} SvBacklog;

#define SV_NO_BACKLOG ((SvBacklog){ -1, FALSE })

typedef struct {
  const char *name;
  /* @head is all that has come so far. Decide as early as possible: a live stream of
   * another format waits meanwhile. With @is_all no more will come, and SV_SNIFF_MORE counts as no. */
  SvSniff (*sniff) (const char *head, gsize len, gboolean is_all);
  SvReader *(*create) (const SvReaderContext *context);
  /* Fails only when the input as a whole is refused; bad records are diagnostics. */
  gboolean (*feed) (SvReader *self, const char *bytes, gsize len, GError **error);
  gboolean (*finish) (SvReader *self, GError **error);
  void (*free) (SvReader *self);
  gboolean checks_token; /* only such formats are read where a token is required */
  /* Optional. A stream has gone quiet: hands over the whole events that were held back to look ahead. */
  void (*pause) (SvReader *self);
  /* Optional. The bytes of an unfinished record that it holds. */
  gsize (*count_held) (const SvReader *self);
  /* Optional. Before any is read, replaces those SvFileChoice in @files that belong together by groups. */
  void (*group_files) (GArray *files, gboolean is_followed, SvDiagnostics *diagnostics);
  /* Optional. Reads the whole body of a request that has this type. When it returns, all that it took has
   * gone to the sink or to the journal. If any items are rejected, @reason says why. */
  const char *media_type;
  SvTally (*read_request) (const SvReaderContext *context, SvSource *source, SvText body, char **reason);
  /* Optional. Makes events of what its held input left in @entries, the SvJournalEntry at the end of a
   * recording.
   */
  void (*recover) (const GQueue *entries, const SvReaderContext *context);
  /* Both or neither. The second works off a part of the backlog, without waiting. It may follow @finish, or
   * a failure. */
  SvBacklog (*get_backlog) (const SvReader *self);
  void (*resume) (SvReader *self);
} SvFormat;

/* Says what a person calls @actor; see sv-titles.h. Where it can, give it before the event that tells it. */
static inline void
sv_reader_set_title (const SvReaderContext *context, SvText actor, SvText title)
{
  sv_titles_set (sv_sources_get_titles (context->sources), actor, title);
}

/* Has the importer end @source with the input. Each sv_sources_add() of a reader needs this once. */
static inline SvSource *
sv_reader_own_source (const SvReaderContext *context, SvSource *source)
{
  g_ptr_array_add (context->own_sources, source);
  return source;
}

/* Adds the source of an input that names none: a program on a socket, or else a file in @format. */
static inline SvSource *
sv_reader_add_source (const SvReaderContext *context, gint64 pid, const char *format)
{
  return sv_reader_own_source (context,
                               sv_sources_add (context->sources, context->source_name, pid, NULL,
                                               context->transport == SV_TRANSPORT_SOCKET ? NULL : format));
}
