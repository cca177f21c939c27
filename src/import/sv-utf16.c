#include "sv-utf16.h"

/* Never valid in UTF-8, so the reader reports the damage with its line. */
#define DAMAGE '\xFF'

gboolean
sv_utf16_detect (SvUtf16 *self, const char *head, gsize len)
{
  for (int high = 0; high <= 1 && len >= SV_UTF16_HEAD_SIZE; high++) {
    int low = 1 - high;
    gboolean has_mark = head[high] == '\xFE' && head[low] == '\xFF';
    gboolean is_ascii =
        head[high] == 0 && head[high + 2] == 0 && (guchar) head[low] >= '\t' && head[low + 2] != 0;

    if (has_mark || is_ascii) {
      *self = (SvUtf16){ .is_big_endian = high == 0 };
      return TRUE;
    }
  }
  return FALSE;
}

static void
convert_unit (SvUtf16 *self, gunichar unit, GString *out)
{
  gunichar high = self->high_surrogate;
  gboolean is_low = unit >= 0xDC00 && unit <= 0xDFFF;

  self->high_surrogate = 0;
  if (is_low != (high != 0))
    g_string_append_c (out, DAMAGE);
  if (is_low && high != 0)
    g_string_append_unichar (out, 0x10000 + ((high - 0xD800) << 10) + (unit - 0xDC00));
  else if (unit >= 0xD800 && unit <= 0xDBFF)
    self->high_surrogate = unit;
  else if (unit < 0x80)
    g_string_append_c (out, (char) unit);
  else if (!is_low)
    g_string_append_unichar (out, unit);
}

void
sv_utf16_convert (SvUtf16 *self, const char *bytes, gsize len, GString *out)
{
  for (gsize i = 0; i < len; i++) {
    guchar byte = (guchar) bytes[i];

    if (self->has_odd_byte)
      convert_unit (self, self->is_big_endian ? self->odd_byte << 8 | byte : byte << 8 | self->odd_byte, out);
    self->odd_byte = byte;
    self->has_odd_byte = !self->has_odd_byte;
  }
}
