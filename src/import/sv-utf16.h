/* UTF-16 to UTF-8, in pieces. Unlike iconv it steps over damage, so one bad character costs only itself. */
#pragma once

#include <glib.h>

typedef struct {
  gboolean is_big_endian;
  gboolean has_odd_byte;
  guchar odd_byte;
  gunichar high_surrogate;
} SvUtf16;

#define SV_UTF16_HEAD_SIZE 4

/* Whether @head starts like UTF-16 text, with or without a byte-order mark. If so, sets up @self. */
gboolean sv_utf16_detect (SvUtf16 *self, const char *head, gsize len);
void sv_utf16_convert (SvUtf16 *self, const char *bytes, gsize len, GString *out);
