#include "sv-text.h"

#include "sv-digits.h"

char *
sv_text_dup (SvText text)
{
  return g_strndup (text.data, text.len);
}

gboolean
sv_text_is_caseless (SvText text, const char *ascii)
{
  return text.len == strlen (ascii) && g_ascii_strncasecmp (text.data, ascii, text.len) == 0;
}

static inline guint64
mix (guint64 hash, guint64 word)
{
  hash = (hash ^ word) * G_GUINT64_CONSTANT (0x9E3779B97F4A7C15);
  return hash ^ (hash >> 29);
}

guint64
sv_text_hash (SvText text, guint64 seed)
{
  guint64 hash = mix (seed, text.len), word = 0;
  gsize at = 0;

  for (; at + sizeof word <= text.len; at += sizeof word) {
    memcpy (&word, text.data + at, sizeof word);
    hash = mix (hash, word);
  }
  /* The last word may overlap the one before, which saves a loop of a length that is hard to predict. */
  if (text.len >= sizeof word)
    memcpy (&word, text.data + text.len - sizeof word, sizeof word);
  else
    for (; at < text.len; at++)
      word = word << 8 | (guchar) text.data[at];
  return mix (mix (hash, word), 0);
}

gunichar
sv_text_next_char (const char **cursor)
{
  const char *at = *cursor;

  if ((guchar) *at < 0x80) {
    *cursor = at + 1;
    return (guchar) *at;
  }
  *cursor = g_utf8_next_char (at);
  return *at == SV_TEXT_NUL[0] ? 0 : g_utf8_get_char (at);
}

gboolean
sv_char_is_control (gunichar c)
{
  if (c < 0xA0)
    return c < 0x20 || c >= 0x7F;
  /* Line separators, direction overrides, and the two characters that XML forbids. */
  return (c >= 0x2028 && c <= 0x202E) || (c >= 0x2066 && c <= 0x2069) || c == 0xFFFE || c == 0xFFFF;
}

static void
append_control_symbol (GString *out, gunichar c)
{
  enum {
    CONTROL_PICTURES = 0x2400
  };

  if (c == '\n')
    g_string_append (out, "↵");
  else if (c < 0x20)
    g_string_append_unichar (out, CONTROL_PICTURES + c);
  else
    g_string_append_printf (out, "\\u%04x", c);
}

gboolean
sv_text_append_display (GString *out, SvText text, gsize max_chars)
{
  const char *at = text.data, *plain = at;
  gsize n_chars = 0;

  if (text.len == 0)
    return FALSE;
  for (const char *end = at + text.len; at < end && n_chars < max_chars; n_chars++) {
    const char *start = at;
    gunichar c;

    if (*at >= ' ' && *at <= '~') {
      at++;
    } else if (sv_char_is_control (c = sv_text_next_char (&at))) {
      sv_text_append (out, sv_text_between (plain, start));
      append_control_symbol (out, c);
      plain = at;
    }
  }
  sv_text_append (out, sv_text_between (plain, at));
  if (at >= text.data + text.len)
    return FALSE;
  g_string_append (out, SV_ELLIPSIS);
  return TRUE;
}

char *
sv_text_to_display (SvText text, gsize max_chars)
{
  GString *out = g_string_new (NULL);

  sv_text_append_display (out, text, max_chars);
  return g_string_free (out, FALSE);
}

gboolean
sv_text_to_uint (SvText text, guint64 *value)
{
  const gsize max_digits = 19; /* which cannot overflow 64 unsigned bits */
  guint64 result = 0, eight;
  gsize at = 0;

  for (; text.len - at > max_digits; at++)
    if (text.data[at] != '0')
      return FALSE;
  if (text.len >= 16) {
    if (!sv_read_sixteen_digits (text.data + at, &result))
      return FALSE;
    at += 16;
  } else if (text.len >= 8) {
    if (!sv_read_eight_digits (text.data, 0, &result))
      return FALSE;
    at = 8;
  }
  /* The last eight bytes again, less those that are done, spare a loop. */
  if (at < text.len && text.len >= 8) {
    static const guint32 powers[] = { 1, 10, 100, 1000, 10000, 100000, 1000000, 10000000 };

    if (!sv_read_eight_digits (text.data + text.len - 8, (guint) (8 - (text.len - at)), &eight))
      return FALSE;
    result = result * powers[text.len - at] + eight;
    at = text.len;
  }
  for (; at < text.len; at++) {
    guint digit = (guint) (text.data[at] - '0');

    if (digit > 9)
      return FALSE;
    result = result * 10 + digit;
  }
  if (text.len == 0 || result > G_MAXINT64)
    return FALSE;
  *value = result;
  return TRUE;
}

#define EIGHT_DIGITS G_GUINT64_CONSTANT (100000000)

/* Splits @value, which is below 10^8, into fours, then pairs, then digits, all within one word. */
static inline char *
write_eight_digits (char *at, guint32 value, gboolean skips_zeros)
{
  guint64 word = value / 10000 | (guint64) (value % 10000) << 32, high;
  guint n_skipped;

  high = word * 10486 >> 20 & G_GUINT64_CONSTANT (0x0000007F0000007F);
  word = high | (word - high * 100) << 16;
  high = word * 103 >> 10 & G_GUINT64_CONSTANT (0x000F000F000F000F);
  word = high | (word - high * 10) << 8;
  n_skipped = skips_zeros ? (guint) __builtin_ctzll (word | G_GUINT64_CONSTANT (1) << 56) / 8 : 0;
  word = GUINT64_TO_LE ((word | G_MAXUINT64 / 0xFF * '0') >> 8 * n_skipped);
  memcpy (at, &word, sizeof word);
  return at + sizeof word - n_skipped;
}

void
sv_append_int (GString *out, gint64 value)
{
  guint64 magnitude = value < 0 ? -(guint64) value : (guint64) value, high = magnitude / EIGHT_DIGITS;
  char *at = sv_string_reserve (out, sizeof "-9223372036854775808");

  if (value < 0)
    *at++ = '-';
  if (high >= EIGHT_DIGITS)
    at = write_eight_digits (at, (guint32) (high / EIGHT_DIGITS), TRUE);
  if (high > 0)
    at = write_eight_digits (at, (guint32) (high % EIGHT_DIGITS), high < EIGHT_DIGITS);
  sv_string_commit (out, write_eight_digits (at, (guint32) (magnitude % EIGHT_DIGITS), high == 0));
}

void
sv_append_count (GString *out, guint64 count)
{
  if (count < 1000) {
    sv_append_int (out, (gint64) count);
    return;
  }
  sv_append_count (out, count / 1000);
  g_string_append_printf (out, ",%03u", (guint) (count % 1000));
}

void
sv_append_counted (GString *out, guint64 count, const char *singular)
{
  sv_append_count (out, count);
  g_string_append_printf (out, " %s%s", singular, count == 1 ? "" : "s");
}
