#include "erlang/sv-erlang-formats.h"
#include "node/sv-node-reader.h"
#include "pcap/sv-pcap-reader.h"
#include "strace/sv-strace-reader.h"
#include "sv-reader.h"

/* In the order tried. Records come last and take anything, since they may follow any amount of log text. */
static const SvFormat *const formats[] = {
  &sv_format_erlang_node,
  &sv_format_erlang_doctor, /* a special case of the next */
  &sv_format_et_log,
  &sv_format_erlang_trace,
  &sv_format_pcap,
  &sv_format_pcapng,
  &sv_format_strace,
  /* Keeps other text waiting, so it follows the formats that are plain text. */
  &sv_format_pony,
  &sv_format_chrome,
  &sv_format_records,
};

const SvFormat *
sv_format_detect (const char *head, gsize len, gboolean is_all, gboolean needs_token)
{
  is_all |= len >= SV_MAX_SNIFFED_SIZE;
  for (gsize i = 0; i < G_N_ELEMENTS (formats); i++) {
    SvSniff verdict = needs_token && !formats[i]->checks_token
                          ? SV_SNIFF_NO
                          : formats[i]->sniff (head, MIN (len, SV_MAX_SNIFFED_SIZE), is_all);

    if (verdict == SV_SNIFF_YES)
      return formats[i];
    /* Waiting, even if a later format would say yes, gives the same answer however the input is cut. */
    if (verdict == SV_SNIFF_MORE && !is_all)
      return NULL;
  }
  g_assert_not_reached ();
}
