/* Borrowed runs of UTF-8, and how users' text is made safe to show. */
#pragma once

#include <glib.h>
#include <string.h>

/* Not NUL-terminated, and never holds a NUL: U+0000 is stored as the two bytes of SV_TEXT_NUL.
 * A NULL @data means absent, which is not the same as empty. */
typedef struct {
  const char *data;
  gsize len;
} SvText;

/* For small steps of a reader's inner loop, which the compiler leaves as calls in a program of this size. */
#define SV_ALWAYS_INLINE __attribute__ ((always_inline)) static inline

/* For a step of every event whose callees are in other files. It has effect where the program is optimized
 * whole. */
#define SV_INLINES_CALLEES __attribute__ ((flatten))

#define SV_TEXT_NUL "\xC0\x80"
#define SV_ELLIPSIS "…"

static inline SvText
sv_text (const char *string)
{
  return (SvText){ string, string != NULL ? strlen (string) : 0 };
}

static inline SvText
sv_text_between (const char *start, const char *end)
{
  return (SvText){ start, (gsize) (end - start) };
}

static inline gboolean
sv_text_equal (SvText a, SvText b)
{
  return a.len == b.len && (a.data == NULL || b.data == NULL || memcmp (a.data, b.data, a.len) == 0);
}

static inline gboolean
sv_text_is (SvText text, const char *string)
{
  return sv_text_equal (text, sv_text (string));
}

static inline gboolean
sv_text_has_prefix (SvText text, const char *prefix)
{
  return text.len >= strlen (prefix) && sv_text_is ((SvText){ text.data, strlen (prefix) }, prefix);
}

/* The whole characters that fit in @max_bytes. */
static inline SvText
sv_text_cut (SvText text, gsize max_bytes)
{
  if (text.len <= max_bytes)
    return text;
  while (max_bytes > 0 && (text.data[max_bytes] & 0xC0) == 0x80)
    max_bytes--;
  return (SvText){ text.data, max_bytes };
}

static inline void
sv_text_append (GString *out, SvText text)
{
  if (text.len == 0)
    return;
  /* Before 2.76, GLib takes the long way even when there is room. */
  if (G_UNLIKELY (out->allocated_len - out->len <= text.len)) {
    g_string_append_len (out, text.data, (gssize) text.len);
    return;
  }
  memcpy (out->str + out->len, text.data, text.len);
  out->str[out->len += text.len] = '\0';
}

/* Makes room for @len more bytes and a NUL, and returns where they go. End with sv_string_commit(). */
static inline char *
sv_string_reserve (GString *out, gsize len)
{
  if (G_UNLIKELY (out->allocated_len - out->len <= len))
    g_string_set_size (out, out->len + len)->len -= len;
  return out->str + out->len;
}

static inline void
sv_string_commit (GString *out, char *end)
{
  out->len = (gsize) (end - out->str);
  *end = '\0';
}

char *sv_text_dup (SvText text);
gboolean sv_text_is_caseless (SvText text, const char *ascii);
guint64 sv_text_hash (SvText text, guint64 seed);
/* Reads the character at *@cursor and steps over it. */
gunichar sv_text_next_char (const char **cursor);
/* True for what a terminal or a text layout would obey rather than show. */
gboolean sv_char_is_control (gunichar c);

/* Appends @text as one line in which control characters are visible symbols. Past @max_chars it ends in
 * an ellipsis, and the result is TRUE. */
gboolean sv_text_append_display (GString *out, SvText text, gsize max_chars);
char *sv_text_to_display (SvText text, gsize max_chars);

/* Digits only. */
gboolean sv_text_to_uint (SvText text, guint64 *value);
void sv_append_int (GString *out, gint64 value);
/* "13,083" */
void sv_append_count (GString *out, guint64 count);
/* "1 event", "13,083 events" */
void sv_append_counted (GString *out, guint64 count, const char *singular);
