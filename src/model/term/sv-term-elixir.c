#include "sv-term-elixir.h"

#include "sv-term-head.h"

#include <math.h>

/* Below this, a whole float has no exponent. */
#define FIRST_FLOAT_WITH_EXPONENT 1e16

static const char *const operators[] = { "!",  "!=",  "!==",  "%",   "%{}", "&",  "&&",  "&&&",  "*",
                                         "**", "+",   "++",   "+++", "-",   "--", "---", "->",   ".",
                                         "..", "...", "..//", "/",   "<",   "<-", "<<<", "<<>>", "<<~",
                                         "<=", "<>",  "<~",   "<~>", "=",   "==", "===", "=~",   ">",
                                         ">=", ">>>", "@",    "^",   "{}",  "|",  "|>",  "||",   "|||",
                                         "~>", "~>>", "\\\\", NULL };

gboolean
sv_elixir_is_alias (SvText term)
{
  SvText name = sv_term_get_atom (term);

  if (!sv_text_has_prefix (name, SV_ELIXIR_PREFIX))
    return sv_text_is (name, "Elixir");
  for (gsize i = strlen (SV_ELIXIR_PREFIX); i < name.len; i++)
    if (name.data[i - 1] == '.'
            ? !g_ascii_isupper (name.data[i])
            : !g_ascii_isalnum (name.data[i]) && name.data[i] != '_' && name.data[i] != '.')
      return FALSE;
  return name.data[name.len - 1] != '.';
}

static gboolean
is_identifier (const char *name)
{
  const char *at = name;

  if (*at != '_' && !g_unichar_isalpha (g_utf8_get_char (at)))
    return FALSE;
  while (*at == '_' || *at == '@' || g_unichar_isalnum (g_utf8_get_char (at)))
    at = g_utf8_next_char (at);
  return at[*at == '?' || *at == '!'] == '\0';
}

static gboolean
is_printable (gunichar c)
{
  return (c >= ' ' && c <= 0x7F) || (c >= '\a' && c <= '\r') || c == '\033' ||
         (c >= 0xA0 && c != 0xFFFE && c != 0xFFFF);
}

/* @text is UTF-8. Returns whether it was cut. */
static gboolean
append_quoted (GString *out, SvText text, gsize max_bytes)
{
  static const char named[] = "\"\\\a\b\t\n\v\f\r\033\177", letters[] = "\"\\abtnvfred";
  gsize start = out->len;

  g_string_append_c (out, '"');
  for (const char *at = text.data, *end = at + text.len; at < end;) {
    gunichar c = sv_text_next_char (&at);
    const char *name = c != 0 && c < 0x80 ? strchr (named, (int) c) : NULL;

    if (out->len - start >= max_bytes)
      return TRUE;
    if (name != NULL)
      g_string_append_c (g_string_append_c (out, '\\'), letters[name - named]);
    else if (c == '#' && at < end && *at == '{')
      g_string_append (out, "\\#");
    else if (is_printable (c))
      g_string_append_unichar (out, c);
    else
      g_string_append_printf (out, c == 0 ? "\\%X" : c < 0x100 ? "\\x%02X" : "\\u%04X", c);
  }
  g_string_append_c (out, '"');
  return FALSE;
}

static void
append_name (GString *out, SvText atom)
{
  g_autoptr (GString) name = g_string_new (NULL);

  sv_term_append_text (name, atom);
  if (is_identifier (name->str) || g_strv_contains (operators, name->str))
    g_string_append (out, name->str);
  else
    append_quoted (out, (SvText){ name->str, name->len }, G_MAXSIZE);
}

void
sv_elixir_append_atom (GString *out, SvText atom)
{
  SvText name = sv_term_get_atom (atom);

  if (sv_elixir_is_alias (atom)) {
    gboolean keeps_prefix = name.len < strlen (SV_ELIXIR_PREFIX) || sv_text_is (name, "Elixir.Elixir") ||
                            sv_text_has_prefix (name, "Elixir.Elixir.");

    sv_text_append (out, sv_text_between (name.data + (keeps_prefix ? 0 : strlen (SV_ELIXIR_PREFIX)),
                                          name.data + name.len));
  } else if (sv_text_is (name, "nil") || sv_text_is (name, "true") || sv_text_is (name, "false")) {
    sv_text_append (out, name);
  } else {
    append_name (g_string_append_c (out, ':'), atom);
  }
}

void
sv_elixir_append_key (GString *out, SvText atom)
{
  append_name (out, atom);
  g_string_append (out, ": ");
}

void
sv_elixir_append_function (GString *out, SvText module, SvText function, gint64 arity)
{
  g_autoptr (GString) name = g_string_new (NULL);
  char *slash, *end;

  sv_term_append_text (name, function);
  /* The compiler calls a fun "-add/2-fun-0-". */
  if (name->str[0] == '-' && (slash = strrchr (name->str, '/')) != NULL &&
      (end = strstr (slash, "-fun-")) != NULL) {
    g_string_append_printf (out, "anonymous fn/%" G_GINT64_FORMAT " in ", arity);
    sv_elixir_append_atom (out, module);
    sv_text_append (g_string_append_c (out, '.'), sv_text_between (name->str + 1, end));
    return;
  }
  sv_elixir_append_atom (out, module);
  g_string_append (g_string_append_c (out, '.'), name->str);
  sv_append_int (g_string_append_c (out, '/'), arity);
}

static gboolean
is_text (SvText bytes)
{
  if (!g_utf8_validate_len (bytes.data, bytes.len, NULL))
    return FALSE;
  for (const char *at = bytes.data; at < bytes.data + bytes.len;)
    if (!is_printable (sv_text_next_char (&at)))
      return FALSE;
  return TRUE;
}

static gboolean
print_binary (GString *out, const SvTermHead *head, gsize max_bytes)
{
  gsize start = out->len;

  if (head->last_bits == 8 && is_text (head->data))
    return append_quoted (out, head->data, max_bytes);
  g_string_append (out, "<<");
  for (gsize i = 0; i < head->data.len; i++) {
    guint bits = i + 1 < head->data.len ? 8 : head->last_bits;

    if (out->len - start >= max_bytes)
      return TRUE;
    sv_append_int (g_string_append (out, i > 0 ? ", " : ""), (guchar) head->data.data[i] >> (8 - bits));
    if (bits != 8)
      g_string_append_printf (out, "::size(%u)", bits);
  }
  g_string_append (out, ">>");
  return FALSE;
}

static gboolean
print_charlist (GString *out, SvText list, gsize max_bytes)
{
  g_autoptr (GString) text = g_string_new (NULL);
  SvTermIter iter = sv_term_iterate (list);
  gint64 c;

  for (SvText element;
       text->len <= max_bytes && sv_term_iter_next (&iter, NULL, &element) && sv_term_get_int (element, &c);)
    g_string_append_c (text, (char) (c & 0x7F));
  return append_quoted (g_string_append (out, "~c"), (SvText){ text->str, text->len }, max_bytes);
}

/* The parts of either kind of fun begin with its module. A closure's name is known only to that module. */
static void
print_fun (GString *out, SvText term, const SvTermHead *head)
{
  SvText parts[3];
  gint64 numbers[2] = { 0 };

  if (sv_term_take_run (head->next, term.data + term.len, parts, 3) == NULL ||
      !sv_term_get_int (parts[2], &numbers[1])) {
    g_string_append_c (out, '?');
  } else if (head->tag == SV_TAG_EXPORT) {
    sv_elixir_append_function (g_string_append_c (out, '&'), parts[0], parts[1], numbers[1]);
  } else {
    sv_term_get_int (parts[1], &numbers[0]);
    g_string_append_printf (out, "#Function<%" G_GINT64_FORMAT ".%" G_GINT64_FORMAT " in ", numbers[0],
                            numbers[1]);
    sv_elixir_append_atom (out, parts[0]);
    g_string_append_c (out, '>');
  }
}

gboolean
sv_elixir_print_scalar (GString *out, SvText term, gsize max_bytes)
{
  gsize start = out->len;
  gboolean is_cut = FALSE;
  SvTermHead head;
  double number;

  switch (sv_term_read_head (term, &head) ? head.type : SV_TERM_INVALID) {
  case SV_TERM_ATOM:
    sv_elixir_append_atom (out, term);
    break;
  case SV_TERM_BINARY:
    is_cut = print_binary (out, &head, max_bytes);
    break;
  case SV_TERM_LIST:
    is_cut = print_charlist (out, term, max_bytes);
    break;
  case SV_TERM_FUN:
    print_fun (out, term, &head);
    break;
  case SV_TERM_PID:
    return sv_term_print (g_string_append (out, "#PID"), term, G_MAXSIZE);
  case SV_TERM_REFERENCE:
    sv_term_print (out, term, G_MAXSIZE);
    g_string_insert (out, (gssize) (start + strlen ("#Ref")), "erence");
    break;
  case SV_TERM_FLOAT:
    number = sv_term_head_get_float (&head);
    if (fabs (number) < 1 || fabs (number) >= FIRST_FLOAT_WITH_EXPONENT || number != trunc (number))
      return sv_term_print (out, term, max_bytes);
    sv_append_int (out, (gint64) number);
    g_string_append (out, ".0");
    break;
  default:
    return sv_term_print (out, term, max_bytes);
  }
  if (is_cut)
    g_string_append (out, SV_ELLIPSIS);
  return is_cut;
}
