#include "sv-reader.h"

/* In the order tried. Records come last and take anything, since they may follow any amount of log text. */
static const SvFormat *const formats[] = { &sv_format_records };

const SvFormat *
sv_format_detect (const char *head, gsize len)
{
  gsize i = 0;

  while (i + 1 < G_N_ELEMENTS (formats) && !formats[i]->sniff (head, len))
    i++;
  return formats[i];
}
