#include "sv-chart.h"

#define LANE_WIDTH 180
#define MIN_WIDTH 600
#define WORD_JOINER "\xE2\x81\xA0"

static void
escape (GString *out, SvText text)
{
  for (const char *at = text.data, *end = at + text.len; at < end;) {
    const char *start = at;
    gunichar c = sv_text_next_char (&at);

    if (c == '\n' || c == '"')
      g_string_append (out, c == '"' ? "\\\"" : "\\n");
    else
      sv_text_append_display (out, sv_text_between (start, at), 1);
    /* mscgen has no escape for a backslash, so an invisible character keeps it from starting one. */
    if (c == '\\' && (at == end || strchr ("n\"\n", *at) != NULL))
      g_string_append (out, WORD_JOINER);
  }
}

/* The language has no title, so that becomes a comment. */
static void
begin (GString *out, const char *title, guint32 n_lanes)
{
  if (title != NULL)
    g_string_append_printf (out, "# %s\n", title);
  g_string_append_printf (out, "msc {\n  width=\"%u\";\n", MAX (n_lanes * LANE_WIDTH, MIN_WIDTH));
}

static void
lane (GString *out, guint32 number, const char *name, gboolean is_last)
{
  g_string_append_printf (out, "  p%u [label=\"%s\"]%c\n", number, name, is_last ? ';' : ',');
}

static void
arrow (GString *out, guint32 from, guint32 to, SvKind kind, const char *label)
{
  static const char *const arrows[SV_N_KINDS] = {
    [SV_KIND_MESSAGE] = "=>", [SV_KIND_CALL] = "=>",    [SV_KIND_RETURN] = ">>", [SV_KIND_EXCEPTION] = ">>",
    [SV_KIND_SEND] = "=>>",   [SV_KIND_RECEIVE] = ">>", [SV_KIND_SPAWN] = ">>",  [SV_KIND_EXIT] = "-x",
  };

  g_string_append_printf (out, "  p%u %s p%u [label=\"%s\"%s];\n", from, arrows[kind], to, label,
                          kind == SV_KIND_EXCEPTION ? ", linecolour=\"red\", textcolour=\"red\"" : "");
}

static void
note (GString *out, guint32 first_lane, guint32 last_lane, const char *text)
{
  g_string_append_printf (out, "  p%u note p%u [label=\"%s\"];\n", first_lane, last_lane, text);
}

gboolean
sv_write_mscgen (SvExport *export, SvOutput *output, GError **error)
{
  return sv_chart_write (&(SvChartSyntax){ escape, begin, lane, arrow, note, "}\n" }, export, output, error);
}
