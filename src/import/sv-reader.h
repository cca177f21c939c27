/* The interface of every input format. Bytes may be cut anywhere, so a socket, a pipe and a file share one
 * reader. To add a format, write a reader and give it a row in sv-formats.c. */
#pragma once

#include "sv-diagnostics.h"
#include "sv-sink.h"
#include "sv-time.h"

typedef enum {
  SV_TRANSPORT_FILE,
  SV_TRANSPORT_PIPE,   /* framed like a file, timed like a socket */
  SV_TRANSPORT_SOCKET, /* strictly one record a line */
} SvTransport;

/* Borrowed by the reader for its whole life. */
typedef struct {
  const char *name;        /* for diagnostics */
  const char *source_name; /* for events that name no source of their own */
  gint64 source_pid;
  SvTransport transport;
  SvTimeUnit unit;   /* for sources that declare none */
  const char *token; /* if set, the input must open with a greeting that holds it */
  SvSources *sources;
  SvDiagnostics *diagnostics;
  SvSink *sink;
} SvReaderContext;

typedef struct _SvReader SvReader;

typedef struct {
  const char *name;
  /* @head is the first line, or more. */
  gboolean (*sniff) (const char *head, gsize len);
  SvReader *(*create) (const SvReaderContext *context);
  /* Fails only when the input as a whole is refused; bad records are diagnostics. */
  gboolean (*feed) (SvReader *self, const char *bytes, gsize len, GError **error);
  gboolean (*finish) (SvReader *self, GError **error);
  void (*free) (SvReader *self);
} SvFormat;

/* Told by content, never by name. */
const SvFormat *sv_format_detect (const char *head, gsize len);

extern const SvFormat sv_format_records;
