#include "sv-view-spec.h"

#include "sv-error.h"

#define MAX_QUOTED_NAME 80

static const struct {
  const char *option;
  gsize offset;
} lists[] = {
  { "--actors", offsetof (SvViewSpec, actors) },   { "--focus", offsetof (SvViewSpec, focus) },
  { "--exclude", offsetof (SvViewSpec, exclude) }, { "--pin", offsetof (SvViewSpec, pin) },
  { NULL, offsetof (SvViewSpec, unlisted) },
};

#define LIST(spec, index) G_STRUCT_MEMBER (GPtrArray *, spec, lists[index].offset)

SvViewSpec *
sv_view_spec_new (void)
{
  SvViewSpec *self = g_new0 (SvViewSpec, 1);

  self->detail = SV_MAX_DETAIL;
  for (guint i = 0; i < G_N_ELEMENTS (lists); i++)
    LIST (self, i) = g_ptr_array_new_with_free_func (g_free);
  return self;
}

static gpointer
copy_name (gconstpointer name, gpointer unused)
{
  return g_strdup (name);
}

SvViewSpec *
sv_view_spec_copy (const SvViewSpec *self)
{
  SvViewSpec *copy = g_memdup2 (self, sizeof *self);

  for (guint i = 0; i < G_N_ELEMENTS (lists); i++)
    LIST (copy, i) = g_ptr_array_copy (LIST (self, i), copy_name, NULL);
  copy->tag = g_strdup (self->tag);
  return copy;
}

void
sv_view_spec_free (SvViewSpec *self)
{
  for (guint i = 0; i < G_N_ELEMENTS (lists); i++)
    g_ptr_array_unref (LIST (self, i));
  g_free (self->tag);
  g_free (self);
}

static gboolean
lists_are_equal (const GPtrArray *a, const GPtrArray *b)
{
  for (guint i = 0; i < MIN (a->len, b->len); i++)
    if (!g_str_equal (a->pdata[i], b->pdata[i]))
      return FALSE;
  return a->len == b->len;
}

gboolean
sv_view_spec_has_same_rows (const SvViewSpec *a, const SvViewSpec *b)
{
  return a->detail == b->detail && a->stubs == b->stubs && a->hide_actions == b->hide_actions &&
         a->order == b->order && g_strcmp0 (a->tag, b->tag) == 0 && lists_are_equal (a->actors, b->actors) &&
         lists_are_equal (a->unlisted, b->unlisted) && lists_are_equal (a->focus, b->focus) &&
         lists_are_equal (a->exclude, b->exclude);
}

gboolean
sv_name_list_has (const GPtrArray *list, const char *name)
{
  return g_ptr_array_find_with_equal_func ((GPtrArray *) list, name, g_str_equal, NULL);
}

void
sv_name_list_set (GPtrArray *list, const char *name, gboolean is_member)
{
  guint index;

  if (!g_ptr_array_find_with_equal_func (list, name, g_str_equal, &index)) {
    if (is_member)
      g_ptr_array_add (list, g_strdup (name));
  } else if (!is_member) {
    g_ptr_array_remove_index (list, index);
  }
}

static gboolean
parse_list (const char *option, const char *value, gpointer data, GError **error)
{
  g_autoptr (GString) name = g_string_new (NULL);
  guint index = 0;

  while (g_strcmp0 (lists[index].option, option) != 0)
    index++;
  for (const char *at = value;; at++) {
    if (*at != ',' && *at != '\0') {
      at += at[0] == '\\' && at[1] == ',';
      g_string_append_c (name, *at);
      continue;
    }
    if (name->len == 0 || !g_utf8_validate (name->str, -1, NULL))
      return sv_fail (error, SV_ERROR_USAGE, "%s takes names with commas between them, such as fred,bob",
                      option);
    sv_name_list_set (LIST (data, index), name->str, TRUE);
    g_string_truncate (name, 0);
    if (*at == '\0')
      return TRUE;
  }
}

static gboolean
parse_number (const char *option, const char *value, guint min, guint max, guint *result, GError **error)
{
  guint64 number;

  if (!g_ascii_string_to_unsigned (value, 10, min, max, &number, NULL))
    return sv_fail (error, SV_ERROR_USAGE, "%s takes a number from %u to %u, not \"%s\"", option, min, max,
                    value);
  *result = (guint) number;
  return TRUE;
}

static gboolean
parse_detail (const char *option, const char *value, gpointer data, GError **error)
{
  return parse_number (option, value, 0, SV_MAX_DETAIL, &((SvViewSpec *) data)->detail, error);
}

static gboolean
parse_max_actors (const char *option, const char *value, gpointer data, GError **error)
{
  return parse_number (option, value, 1, SV_MAX_ACTORS, &((SvViewSpec *) data)->max_actors, error);
}

static gboolean
parse_order (const char *option, const char *value, gpointer data, GError **error)
{
  ((SvViewSpec *) data)->order = g_str_equal (value, "arrival") ? SV_ORDER_ARRIVAL : SV_ORDER_EVENT;
  return g_str_equal (value, "arrival") || g_str_equal (value, "event") ||
         sv_fail (error, SV_ERROR_USAGE, "%s is event or arrival, not \"%s\"", option, value);
}

GOptionGroup *
sv_view_spec_get_options (SvViewSpec *self)
{
  /* As "file names", names reach us byte for byte, whatever the locale. */
  const int raw = G_OPTION_FLAG_FILENAME;
  const GOptionEntry entries[] = {
    { "detail", 0, 0, G_OPTION_ARG_CALLBACK, parse_detail, "Only events with detail up to N (default 100)",
      "N" },
    { "actors", 0, raw, G_OPTION_ARG_CALLBACK, parse_list, "Only these lanes, in this order", "A,B" },
    { "stubs", 0, 0, G_OPTION_ARG_NONE, &self->stubs, "Also show events with only one end listed" },
    { "focus", 0, raw, G_OPTION_ARG_CALLBACK, parse_list, "Only events that touch one of these", "A,B" },
    { "exclude", 0, raw, G_OPTION_ARG_CALLBACK, parse_list, "No events that touch one of these", "A,B" },
    { "pin", 0, raw, G_OPTION_ARG_CALLBACK, parse_list, "These lanes first", "A,B" },
    { "max-actors", 0, 0, G_OPTION_ARG_CALLBACK, parse_max_actors, "Later lanes share one \"others\" lane",
      "N" },
    { "hide-actions", 0, 0, G_OPTION_ARG_NONE, &self->hide_actions, "Hide events from an actor to itself" },
    { "order", 0, 0, G_OPTION_ARG_CALLBACK, parse_order, "By time (the default) or as received",
      "event|arrival" },
    { NULL },
  };
  GOptionGroup *group = g_option_group_new ("view", "View options:", "Show view options", self, NULL);

  g_option_group_add_entries (group, entries);
  return group;
}

GPtrArray *
sv_view_spec_check_names (const SvViewSpec *self, const SvSnapshot *snapshot)
{
  g_autoptr (GHashTable) unknown = g_hash_table_new (g_str_hash, g_str_equal);
  GPtrArray *warnings = g_ptr_array_new_with_free_func (g_free);

  for (guint i = 0; lists[i].option != NULL; i++)
    for (guint j = 0; j < LIST (self, i)->len; j++)
      g_hash_table_add (unknown, LIST (self, i)->pdata[j]);
  for (guint32 actor = 0; actor < sv_snapshot_get_n_actors (snapshot) && g_hash_table_size (unknown) > 0;
       actor++)
    g_hash_table_remove (unknown, sv_snapshot_get_actor_name (snapshot, actor));

  for (guint i = 0; lists[i].option != NULL; i++) {
    for (guint j = 0; j < LIST (self, i)->len; j++) {
      g_autofree char *name = sv_text_to_display (sv_text (LIST (self, i)->pdata[j]), MAX_QUOTED_NAME);

      if (g_hash_table_contains (unknown, LIST (self, i)->pdata[j]))
        g_ptr_array_add (warnings, g_strdup_printf ("%s: no actor is named \"%s\"", lists[i].option, name));
    }
  }
  return warnings;
}
