#include "sv-literal.h"

#include "sv-json-scan.h"
#include "sv-json.h"
#include "sv-term.h"

/* A word that is no other term is an atom. Only brackets can be wrong. */
static gboolean
read_term (SvLiteral *self, SvScan *scan, SvText written)
{
  g_auto (SvFilterProblem) ignored = { 0 };
  gboolean must_be_term = self->is_bracketed && sv_json_is_string (self->json);
  SvScan inside = { scan->text, written.data, must_be_term ? scan->problem : &ignored }, after = inside;

  if (sv_is_quote (written.data[0])) {
    self->term =
        (written.data[0] == '"' ? sv_term_pattern_new_string : sv_term_pattern_new_atom) (self->text);
    return TRUE;
  }
  self->term = sv_term_pattern_scan (&inside);
  sv_scan_pass (&after, written);
  if (!self->is_bracketed && (self->term == NULL || inside.at != after.at)) {
    g_clear_pointer (&self->term, sv_term_pattern_free);
    self->term = sv_term_pattern_new_atom (self->text);
  }
  return self->term != NULL || !must_be_term;
}

gboolean
sv_literal_init (SvLiteral *self, SvScan *scan, SvText written)
{
  gboolean is_quoted = sv_is_quote (written.data[0]);
  GString *json;
  guint64 count;

  *self = (SvLiteral){ .text = sv_text (sv_scan_unquote (scan, written)) };
  if (self->text.data == NULL)
    return FALSE;
  self->is_number = !is_quoted && sv_decimal_parse (self->text, &self->number);
  self->count = self->is_number && sv_text_to_uint (self->text, &count) ? (gint64) count : -1;
  self->is_bracketed = sv_is_bracket (written.data);

  json = g_string_new (NULL);
  if (!is_quoted && (self->is_number || sv_json_is_valid (written))) {
    g_string_set_size (json, written.len);
    g_string_truncate (json, sv_json_compact (written, json->str));
  } else {
    sv_json_append_string (json, self->text);
  }
  self->json = sv_text (g_string_free (json, FALSE));
  return read_term (self, scan, written);
}

void
sv_literal_clear (SvLiteral *self)
{
  g_free ((char *) self->text.data);
  g_free ((char *) self->json.data);
  g_clear_pointer (&self->term, sv_term_pattern_free);
}

static gboolean is_same_json (SvText a, SvText b);

static gboolean
is_same_string (SvText a, SvText b)
{
  SvText inside = sv_json_unquote (b);
  g_autofree char *unescaped = NULL;

  if (memchr (inside.data, '\\', inside.len) == NULL)
    return sv_json_string_says (a, inside);
  unescaped = g_malloc (inside.len);
  return sv_json_string_says (a, (SvText){ unescaped, sv_json_unescape (inside, unescaped) });
}

static gboolean
has_member (SvText object, SvText wanted_key, SvText wanted)
{
  SvJsonIter members = sv_json_iterate (object);
  SvText key, value;

  while (sv_json_iter_next (&members, &key, &value))
    if (is_same_string (key, wanted_key))
      return is_same_json (value, wanted);
  return FALSE;
}

/* An object's members may come in any order. */
static gboolean
has_same_children (SvText a, SvText b)
{
  SvJsonIter in_a = sv_json_iterate (a), in_b = sv_json_iterate (b);
  SvText key_a, child_a, key_b, child_b;

  while (sv_json_iter_next (&in_b, &key_b, &child_b))
    if (!sv_json_iter_next (&in_a, &key_a, &child_a) ||
        !(in_b.has_keys ? has_member (a, key_b, child_b) : is_same_json (child_a, child_b)))
      return FALSE;
  return in_a.at == in_a.end;
}

static gboolean
is_same_json (SvText a, SvText b)
{
  SvDecimal number_a, number_b;

  if (sv_json_is_string (b))
    return sv_json_is_string (a) && is_same_string (a, b);
  if (sv_json_is_container (b))
    return a.data[0] == b.data[0] && has_same_children (a, b);
  if (sv_decimal_parse (a, &number_a) && sv_decimal_parse (b, &number_b))
    return number_a.is_integer == number_b.is_integer && sv_decimal_compare (&number_a, &number_b) == 0;
  return sv_text_equal (a, b);
}

gboolean
sv_value_equals (const SvValue *value, const SvLiteral *literal, GString *scratch)
{
  int order;

  if (value->type == SV_VALUE_TEXT)
    return sv_text_equal (value->data, literal->text);
  if (literal->is_number)
    return sv_value_compare (value, literal, scratch, &order) && order == 0;
  if (value->type == SV_VALUE_JSON)
    return is_same_json (value->data, literal->json);
  return (literal->term != NULL &&
          sv_term_pattern_matches (literal->term, value->data, value->style, scratch)) ||
         (!literal->is_bracketed && sv_value_compare (value, literal, scratch, &order) && order == 0);
}

/* The text of a number, or else of an atom, a string or a binary. Absent if @term is not what is wanted. */
static SvText
get_term_text (SvText term, gboolean wants_number, GString *scratch)
{
  SvTermType type = sv_term_get_type (term);

  g_string_truncate (scratch, 0);
  if (wants_number && (type == SV_TERM_INTEGER || type == SV_TERM_FLOAT))
    sv_term_print (scratch, term, G_MAXSIZE);
  else if (wants_number || !sv_term_append_text (scratch, term))
    return (SvText){ 0 };
  return (SvText){ scratch->str, scratch->len };
}

G_GNUC_NO_INLINE static gboolean
compare_as_text (const SvValue *value, const SvLiteral *literal, GString *scratch, int *order)
{
  SvText text = value->type == SV_VALUE_TERM ? get_term_text (value->data, literal->is_number, scratch)
                                             : sv_value_get_text (*value, scratch);
  SvDecimal number;

  if (text.data == NULL)
    return FALSE;
  /* An integer of some 40,000 digits or more prints in another base, and is beyond what anyone types. */
  if (value->type == SV_VALUE_TERM && literal->is_number && memchr (text.data, '#', text.len) != NULL) {
    *order = text.data[0] == '-' ? -1 : 1;
    return TRUE;
  }

  /* A number in quotes counts, since that is how JSON usually carries a large one. */
  if (literal->is_number) {
    if (!sv_decimal_parse (text, &number))
      return FALSE;
    *order = sv_decimal_compare (&number, &literal->number);
    return TRUE;
  }
  if (value->type == SV_VALUE_JSON && !(sv_json_is_string (value->data) && sv_json_is_string (literal->json)))
    return FALSE;
  *order = memcmp (text.data, literal->text.data, MIN (text.len, literal->text.len));
  if (*order == 0)
    *order = (text.len > literal->text.len) - (text.len < literal->text.len);
  return TRUE;
}

gboolean
sv_value_compare (const SvValue *value, const SvLiteral *literal, GString *scratch, int *order)
{
  guint64 count;

  if (literal->count < 0 || value->type != SV_VALUE_JSON || !sv_text_to_uint (value->data, &count))
    return compare_as_text (value, literal, scratch, order);
  *order = ((gint64) count > literal->count) - ((gint64) count < literal->count);
  return TRUE;
}

/* Keys and values alike, in one pass however deep they lie. */
static gboolean
contains_scalar (SvText json, SvText wanted)
{
  for (const char *at = json.data, *end = at + json.len; at < end; at++) {
    const char *start = at;

    if (*at == '"') {
      for (at++; *at != '"'; at++)
        at += *at == '\\';
      at++;
    } else if (*at != '[' && *at != '{') {
      while (at < end && *at != ',' && *at != ']' && *at != '}')
        at++;
    }
    if (at > start && is_same_json (sv_text_between (start, at), wanted))
      return TRUE;
  }
  return FALSE;
}

/* An object of one member stands for that member, in any object. */
static gboolean
is_or_has (SvText json, SvText wanted)
{
  SvJsonIter members = sv_json_iterate (wanted);
  SvText key, value;

  if (sv_json_is_object (json) && members.has_keys && sv_json_iter_next (&members, &key, &value) &&
      members.at == members.end)
    return has_member (json, key, value);
  return is_same_json (json, wanted);
}

static gboolean
contains_container (SvText json, SvText wanted)
{
  SvJsonIter children = sv_json_iterate (json);
  SvText key, child;

  if (is_or_has (json, wanted))
    return TRUE;
  while (sv_json_iter_next (&children, &key, &child))
    if (sv_json_is_container (child) && contains_container (child, wanted))
      return TRUE;
  return FALSE;
}

gboolean
sv_value_contains (const SvValue *value, const SvLiteral *literal, GString *scratch)
{
  if (value->type == SV_VALUE_TERM)
    return literal->term != NULL &&
           sv_term_pattern_is_within (literal->term, value->data, value->style, scratch);
  if (value->type == SV_VALUE_TEXT)
    return memmem (value->data.data, value->data.len, literal->text.data, literal->text.len) != NULL;
  if (sv_json_is_container (literal->json))
    return contains_container (value->data, literal->json);
  return contains_scalar (value->data, literal->json);
}
