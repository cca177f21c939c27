/* Reading and writing JSON text that has passed sv-json-scan.h. Values stay bytes; no tree is built. */
#pragma once

#include "sv-text.h"

static inline gboolean
sv_json_is_string (SvText value)
{
  return value.len > 0 && value.data[0] == '"';
}

static inline gboolean
sv_json_is_object (SvText value)
{
  return value.len > 0 && value.data[0] == '{';
}

static inline gboolean
sv_json_is_container (SvText value)
{
  return value.len > 0 && (value.data[0] == '{' || value.data[0] == '[');
}

/* A string without its quotes, escapes and all. Any other value is returned as it is. */
static inline SvText
sv_json_unquote (SvText value)
{
  return sv_json_is_string (value) ? (SvText){ value.data + 1, value.len - 2 } : value;
}

/* Walks the children of a compact object or array. On any other bytes it still reads none outside them. */
typedef struct {
  const char *at, *end;
  gboolean has_keys;
  gboolean fills_vector; /* so a vector that stops at @end can be read */
} SvJsonIter;

/* A value that is no container has no children. */
SvJsonIter sv_json_iterate (SvText container);
/* For a run of children without the brackets around them. */
SvJsonIter sv_json_iterate_run (SvText run, gboolean has_keys);
/* @key keeps its quotes, and is absent in an array. */
gboolean sv_json_iter_next (SvJsonIter *iter, SvText *key, SvText *value);
/* The value that @json starts with, whatever follows it in its container. */
SvText sv_json_get_first_value (SvText json);
/* Whether @bytes are a word or a string of printable ASCII with no escape, and so safe to use unchecked. */
gboolean sv_json_is_plain_scalar (SvText bytes);
/* Absent if @object is no object, or has no such member, or it is null. */
SvText sv_json_get (SvText object, const char *key);
/* The member as text, or NULL. */
char *sv_json_dup_member (SvText object, const char *key);

/* Resolves the escapes of string text. The result is never longer than @escaped; returns its length. */
gsize sv_json_unescape (SvText escaped, char *out);
/* A string's text, or any other value as written. */
void sv_json_append_text (GString *out, SvText value);
char *sv_json_dup_text (SvText value);
/* Drops the white space between tokens. The result is never longer than @value; returns its length. */
gsize sv_json_compact (SvText value, char *out);
void sv_json_append_pretty (GString *out, SvText compact_value);
/* Writes @text as a JSON string. */
void sv_json_append_string (GString *out, SvText text);
/* Copies @json with the control characters that JSON allows in strings escaped, for terminals. */
void sv_json_append_printable (GString *out, SvText json);
