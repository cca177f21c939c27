/* Streams the elements of a large JSON array from bytes cut anywhere. The array is the document, or a member
 * of it. Documents may follow one another, with other text between them, and arrays in arrays are flattened.
 * Whatever is skipped is reported, and reading resumes at the next element. */
#pragma once

#include "sv-json-scan.h"
#include "sv-reader.h"

typedef struct _SvJsonArray SvJsonArray;

typedef struct {
  /* The members of a top-level object that hold elements, ending in NULL. One that is an object counts as a
   * single element. If this is NULL, only bare arrays are read. */
  const char *const *keys;
  /* @element is an object in valid UTF-8, within the limits on a record, and is compact unless there is a
   * @scan. @key is one of @keys, or NULL in a bare array. */
  void (*take) (gpointer data, SvText element, const char *key, guint64 line);
  /* Optional: stands in for sv_json_scan_value(), to split an element in the same pass. It may run several
   * times for one element, and its last run comes just before @take. */
  const char *(*scan) (gpointer data, SvJsonScan *scan, const char *at);
  /* Optional: any other member of a top-level object. Its value is passed over, whatever its size. */
  void (*pass_member) (gpointer data, SvText key, guint64 line);
} SvJsonArrayHandler;

typedef enum {
  SV_JSON_ARRAY_CLOSED,
  SV_JSON_ARRAY_LEFT_OPEN, /* a bare array ends between elements; some formats allow it */
  SV_JSON_ARRAY_CUT,       /* it ends anywhere else, which has been reported */
} SvJsonArrayEnd;

/* Borrows @context and @handler. */
SvJsonArray *sv_json_array_new (const SvReaderContext *context, const SvJsonArrayHandler *handler,
                                gpointer data);
void sv_json_array_free (SvJsonArray *self);
void sv_json_array_feed (SvJsonArray *self, const char *bytes, gsize len);
/* A large element is not looked at again for every piece. This takes it, if it is whole by now. */
void sv_json_array_catch_up (SvJsonArray *self);
SvJsonArrayEnd sv_json_array_finish (SvJsonArray *self);
guint64 sv_json_array_get_line (const SvJsonArray *self);
