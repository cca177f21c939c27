#include "sv-own-keys.h"

#include "sv-json.h"

#define WRAPPER "sv_own"

static gboolean
is_taken_by_listing (SvText key)
{
  char unescaped[sizeof "\\u0000" * sizeof WRAPPER];

  if (key.len > sizeof unescaped)
    return FALSE;
  key = sv_json_unquote (key);
  if (memchr (key.data, '\\', key.len) != NULL)
    key = (SvText){ unescaped, sv_json_unescape (key, unescaped) };
  return sv_text_is (key, "index") || sv_text_is (key, "pair") || sv_text_is (key, WRAPPER);
}

static void
append_members (GString *out, SvText members)
{
  sv_text_append (out->len > 0 ? g_string_append_c (out, ',') : out, members);
}

gboolean
sv_own_keys_need_wrapping (SvText extras)
{
  SvJsonIter iter = sv_json_iterate_run (extras, TRUE);

  for (SvText key, value; sv_json_iter_next (&iter, &key, &value);)
    if (is_taken_by_listing (key))
      return TRUE;
  return FALSE;
}

void
sv_own_keys_wrap (GString *out, SvText extras)
{
  g_autoptr (GString) own = g_string_new (NULL);
  SvJsonIter iter = sv_json_iterate_run (extras, TRUE);

  for (SvText key, value; sv_json_iter_next (&iter, &key, &value);)
    append_members (is_taken_by_listing (key) ? own : out,
                    sv_text_between (key.data, value.data + value.len));
  if (own->len > 0)
    append_members (out, sv_text (g_string_append_c (g_string_prepend (own, "\"" WRAPPER "\":{"), '}')->str));
}

void
sv_own_keys_unwrap (GString *extras)
{
  g_autofree char *listed = g_memdup2 (extras->str, extras->len);
  SvJsonIter iter = sv_json_iterate_run ((SvText){ listed, extras->len }, TRUE);

  g_string_truncate (extras, 0);
  for (SvText key, value; sv_json_iter_next (&iter, &key, &value);) {
    if (sv_text_is (key, "\"" WRAPPER "\"") && sv_json_is_object (value) && value.len > strlen ("{}"))
      append_members (extras, (SvText){ value.data + 1, value.len - 2 });
    else if (!is_taken_by_listing (key) || !sv_text_to_uint (value, &(guint64){ 0 }))
      append_members (extras, sv_text_between (key.data, value.data + value.len));
  }
}
