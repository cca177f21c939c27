/* Streams the spans out of nested JSON documents, from bytes cut anywhere. A grammar names the members that
 * lead to them. Only its leaves have to fit the limit on a record, so one document may be of any size.
 * Whatever is skipped is reported, and reading resumes at the next leaf or document. */
#pragma once

#include "sv-json-cursor.h"
#include "sv-reader.h"

typedef struct _SvSpanRule SvSpanRule;

/* What to do with a member that holds an object, or arrays of objects. */
struct _SvSpanRule {
  const char *key;
  /* Objects to go into: the rules for their members, ending in zeros, and what follows each. */
  const SvSpanRule *members;
  void (*close) (gpointer data);
  /* Or leaves. @parse may run several times for one, and its last run comes just before @take, if
   * there is one. Only then has the leaf been found whole, and its text made valid UTF-8. */
  void (*parse) (gpointer data, SvCursor *cursor);
  void (*take) (gpointer data, guint64 line);
  /* Or neither, with this to say about it. */
  const char *remark;
};

typedef struct _SvSpanStream SvSpanStream;

/* The key of @root, if it has one, is how documents begin: it tells the next one after a line that was cut.
 */
SvSpanStream *sv_span_stream_new (const SvReaderContext *context, const SvSpanRule *root, gpointer data);
void sv_span_stream_free (SvSpanStream *self);
void sv_span_stream_feed (SvSpanStream *self, const char *bytes, gsize len);
/* A large leaf is not looked at again for every piece. This takes it, if it is whole by now. */
void sv_span_stream_catch_up (SvSpanStream *self);
void sv_span_stream_finish (SvSpanStream *self);
/* Closes the objects that are open, with nothing reported. */
void sv_span_stream_abandon (SvSpanStream *self);
/* How many values were skipped as malformed, too large or of the wrong type. */
guint64 sv_span_stream_count_skipped (const SvSpanStream *self);
