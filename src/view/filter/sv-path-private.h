/* Paths as the filter language sees them. */
#pragma once

#include "sv-filter-scan.h"
#include "sv-path.h"
#include "sv-term-style.h"

typedef enum {
  SV_FIELD_LABEL,
  SV_FIELD_KIND,
  SV_FIELD_ACTOR,
  SV_FIELD_FROM,
  SV_FIELD_TO,
  SV_FIELD_CONTENTS,
  SV_FIELD_DURATION,
  SV_FIELD_TIME,
  SV_FIELD_TS,
  SV_FIELD_INDEX,
  SV_FIELD_PAIR,
  SV_FIELD_DETAIL,
  SV_FIELD_CAT,
  SV_FIELD_TAG,
  SV_FIELD_THREAD,
  SV_FIELD_ID,
  SV_FIELD_PARENT,
  SV_FIELD_SOURCE,
  SV_FIELD_EXTRA,
  SV_N_FIELDS
} SvField;

typedef enum {
  SV_FIELD_IS_NUMBER = 1 << 0,
  SV_FIELD_IS_COLUMN = 1 << 1, /* most events have it in a column, as a number or an interned name */
  SV_FIELD_HAS_PARTS = 1 << 2,
  SV_FIELD_IS_DERIVED = 1 << 3, /* not a value of the event alone */
} SvFieldTraits;

typedef struct {
  const char *name, *summary, *example;
  SvFieldTraits traits;
} SvFieldInfo;

const SvFieldInfo *sv_field_get_info (SvField field);
gboolean sv_field_from_name (SvText name, SvField *field);

typedef struct {
  char *key;
  gsize key_len;
  gsize plain_len; /* up to its first quote or backslash */
  gint64 position; /* from 0, if @key is a number; else -1 */
} SvPathStep;

struct _SvPath {
  SvField field;
  GArray *steps;
};

/* Reads the path at the cursor, or returns NULL. */
SvPath *sv_path_scan (SvScan *scan);
gboolean sv_path_equal (const SvPath *a, const SvPath *b);

typedef enum {
  SV_VALUE_ABSENT,
  SV_VALUE_TEXT,
  SV_VALUE_JSON,
  SV_VALUE_TERM,
  SV_VALUE_SEVERAL, /* JSON values with commas between them; only from sv_path_get_values() */
} SvValueType;

typedef struct {
  SvValueType type;
  SvText data;
  union {
    SvText printed; /* for a whole term: the event's contents */
    SvText direct;  /* for several: what sv_path_get_value() gives, which is nearly always absent */
  };
  SvTermStyle style;
} SvValue;

/* For the fields that are not numbers. The result borrows from @event. */
SvValue sv_path_get_value (const SvPath *self, const SvEvent *event, GString *scratch);
/* The same, unless the path meets a JSON array where it has a key. The array then stands for all its
 * elements, and the result is all that is reached, in @scratch. */
SvValue sv_path_get_values (const SvPath *self, const SvEvent *event, GString *scratch);
/* The usual case of a path with steps: each is the first key of its name in an object, and has no escape.
 * Returns FALSE if that does not settle it. @json, the contents or the unknown keys, may hold any bytes. */
gboolean sv_path_follow_plain_keys (const SvPath *self, SvText json, SvText *found);
/* Whether @test passes for @values or, if that is a JSON array, for an element; or for any of several. */
gboolean sv_values_test (const SvValue *values, gboolean (*test) (const SvValue *value, gpointer data),
                         gpointer data);
/* The result borrows from @value or from @scratch. */
SvText sv_value_get_text (SvValue value, GString *scratch);
/* As sv_path_append_text(), for what sv_path_get_values() gives. */
gboolean sv_value_append_text (SvValue value, GString *scratch, GString *out);
/* Whether the JSON string @string says @text. */
gboolean sv_json_string_says (SvText string, SvText text);
