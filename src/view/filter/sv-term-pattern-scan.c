/* Reads Erlang terms as ~p prints them. */
#include "sv-term-pattern.h"

#include "sv-term-head.h"

#define MAX_NESTING 64
#define DIGITS "0123456789"

static SvTermPattern *scan_term (SvScan *scan, guint depth);

static SvTermPattern *
pattern_new (SvPatternType type)
{
  SvTermPattern *self = g_new0 (SvTermPattern, 1);

  self->type = type;
  self->data = g_string_new (NULL);
  self->children = g_ptr_array_new_with_free_func ((GDestroyNotify) sv_term_pattern_free);
  return self;
}

void
sv_term_pattern_free (SvTermPattern *self)
{
  g_string_free (self->data, TRUE);
  g_ptr_array_unref (self->children);
  g_clear_pointer (&self->tail, sv_term_pattern_free);
  g_free (self);
}

static SvTermPattern *
refuse (SvScan *scan, const char *expected)
{
  sv_scan_fail (scan, (SvText){ scan->at, 0 }, NULL, "this is neither JSON nor an Erlang term: expected %s",
                expected);
  return NULL;
}

/* A tag, then a number of @size bytes. */
static SvTermPattern *
encoded_new (guint8 tag, guint64 number, guint size)
{
  SvTermPattern *self = pattern_new (SV_PATTERN_ENCODED);

  g_string_append_c (self->data, (char) tag);
  while (size-- > 0)
    g_string_append_c (self->data, (char) (number >> 8 * size));
  return self;
}

static GArray *
split_chars (SvText text)
{
  GArray *chars = g_array_new (FALSE, FALSE, sizeof (gunichar));

  for (const char *at = text.data; at < text.data + text.len;) {
    gunichar c = sv_text_next_char (&at);

    g_array_append_val (chars, c);
  }
  return chars;
}

static SvTermPattern *
atom_new (const GArray *chars)
{
  g_autoptr (GString) name = g_string_new (NULL);
  SvTermPattern *self;

  for (guint i = 0; i < chars->len; i++)
    g_string_append_unichar (name, g_array_index (chars, gunichar, i));
  self = encoded_new (SV_TAG_ATOM, name->len, 2);
  g_string_append_len (self->data, name->str, (gssize) name->len);
  return self;
}

static SvTermPattern *
string_new (const GArray *chars)
{
  SvTermPattern *self = pattern_new (SV_PATTERN_LIST);

  for (guint i = 0; i < chars->len; i++) {
    SvTermPattern *element = pattern_new (SV_PATTERN_INTEGER);

    element->is_small = TRUE;
    element->small = g_array_index (chars, gunichar, i);
    g_ptr_array_add (self->children, element);
  }
  return self;
}

SvTermPattern *
sv_term_pattern_new_atom (SvText name)
{
  g_autoptr (GArray) chars = split_chars (name);

  return atom_new (chars);
}

SvTermPattern *
sv_term_pattern_new_string (SvText text)
{
  g_autoptr (GArray) chars = split_chars (text);

  return string_new (chars);
}

static gunichar
read_digits (const char **cursor, int base, guint max_digits)
{
  gunichar c = 0;

  for (; max_digits > 0 && g_ascii_isxdigit (**cursor) && g_ascii_xdigit_value (**cursor) < base;
       max_digits--)
    c = c * base + g_ascii_xdigit_value (*(*cursor)++);
  return c;
}

/* *@cursor is after the backslash. */
static gunichar
read_escape (const char **cursor)
{
  static const char letters[] = "btnvfreds", named[] = "\b\t\n\v\f\r\033\177 ";
  const char *letter = strchr (letters, **cursor);
  gunichar c;

  if (**cursor >= '0' && **cursor <= '7')
    return read_digits (cursor, 8, 3);
  c = sv_text_next_char (cursor);
  if (c != 'x')
    return letter != NULL ? (gunichar) named[letter - letters] : c;
  if (**cursor != '{')
    return read_digits (cursor, 16, 2);
  (*cursor)++;
  c = read_digits (cursor, 16, 6);
  *cursor += **cursor == '}';
  return c;
}

static GArray *
scan_quoted (SvScan *scan)
{
  GArray *chars;
  SvText quoted;

  if (!sv_scan_peek_quoted (scan, &quoted))
    return NULL;
  chars = g_array_new (FALSE, FALSE, sizeof (gunichar));
  for (const char *at = quoted.data + 1; at < quoted.data + quoted.len - 1;) {
    gunichar c = sv_text_next_char (&at);

    if (c == '\\')
      c = read_escape (&at);
    g_array_append_val (chars, c);
  }
  sv_scan_pass (scan, quoted);
  return chars;
}

static SvTermPattern *
scan_number (SvScan *scan)
{
  SvText written = { scan->at, strspn (scan->at, DIGITS "+-.eE") };
  SvTermPattern *self;
  SvDecimal number;

  if (!sv_decimal_parse (written, &number))
    return refuse (scan, "a number");
  sv_scan_pass (scan, written);
  if (!number.is_integer) {
    double value = g_ascii_strtod (written.data, NULL);
    guint64 bits;

    memcpy (&bits, &value, sizeof bits);
    return encoded_new (SV_TAG_FLOAT, bits, sizeof bits);
  }
  self = pattern_new (SV_PATTERN_INTEGER);
  sv_text_append (self->data, written);
  self->is_small = g_ascii_string_to_signed (self->data->str, 10, G_MININT64, G_MAXINT64, &self->small, NULL);
  return self;
}

static gboolean
take_small (SvScan *scan, guint64 min, guint64 max, guint64 *value)
{
  SvText digits = { scan->at, strspn (scan->at, DIGITS) };

  if (!sv_text_to_uint (digits, value) || *value < min || *value > max)
    return FALSE;
  sv_scan_pass (scan, digits);
  return TRUE;
}

/* Returns what was expected instead, or NULL. */
static const char *
scan_segment (SvScan *scan, GString *bytes, guint64 *last_bits)
{
  g_autoptr (GArray) chars = NULL;
  gboolean is_utf8;
  guint64 byte;

  if (*scan->at != '"') {
    if (!take_small (scan, 0, G_MAXUINT8, &byte))
      return "a byte or a string";
    if (sv_scan_take_symbol (scan, ":") && !take_small (scan, 1, 8, last_bits))
      return "a size of 1 to 8 bits";
    g_string_append_c (bytes, (char) (byte << (8 - *last_bits)));
    return NULL;
  }
  if ((chars = scan_quoted (scan)) == NULL)
    return "a closing quote";
  is_utf8 = sv_scan_take_symbol (scan, "/utf8");
  for (guint i = 0; i < chars->len; i++) {
    gunichar c = g_array_index (chars, gunichar, i);

    if (is_utf8)
      g_string_append_unichar (bytes, c);
    else if (c <= G_MAXUINT8)
      g_string_append_c (bytes, (char) c);
    else
      return "/utf8";
  }
  return NULL;
}

static SvTermPattern *
scan_binary (SvScan *scan)
{
  g_autoptr (GString) bytes = g_string_new (NULL);
  guint64 last_bits = 8;
  SvTermPattern *self;

  for (gboolean is_first = TRUE; !sv_scan_take_symbol (scan, ">>"); is_first = FALSE) {
    const char *expected = is_first || (last_bits == 8 && sv_scan_take_symbol (scan, ","))
                               ? scan_segment (scan, bytes, &last_bits)
                               : ">>";

    if (expected != NULL)
      return refuse (scan, expected);
  }
  self = encoded_new (last_bits == 8 ? SV_TAG_BINARY : SV_TAG_BIT_STRING, bytes->len, 4);
  if (last_bits != 8)
    g_string_append_c (self->data, (char) last_bits);
  g_string_append_len (self->data, bytes->str, (gssize) bytes->len);
  return self;
}

static SvTermPattern *
scan_printed (SvScan *scan, char last_mark)
{
  const char *end = strchr (scan->at, last_mark);
  SvTermPattern *self;

  if (end == NULL)
    return refuse (scan, "a pid, a port, a reference or a fun");
  end += 1 + (last_mark == '/' ? strspn (end + 1, DIGITS) : 0);
  self = pattern_new (SV_PATTERN_PRINTED);
  sv_text_append (self->data, sv_text_between (scan->at, end));
  sv_scan_pass (scan, sv_text_between (scan->at, end));
  return self;
}

static gboolean
scan_child (SvScan *scan, SvTermPattern *parent, guint depth)
{
  SvTermPattern *child = scan_term (scan, depth + 1);

  if (child != NULL)
    g_ptr_array_add (parent->children, child);
  return child != NULL;
}

static SvTermPattern *
scan_children (SvScan *scan, SvPatternType type, guint depth)
{
  const char *closing = type == SV_PATTERN_LIST ? "]" : "}";
  g_autoptr (SvTermPattern) self = pattern_new (type);

  if (sv_scan_take_symbol (scan, closing))
    return g_steal_pointer (&self);
  do {
    if (!scan_child (scan, self, depth))
      return NULL;
    if (type == SV_PATTERN_MAP && !sv_scan_take_symbol (scan, "=>"))
      return refuse (scan, "=>");
    if (type == SV_PATTERN_MAP && !scan_child (scan, self, depth))
      return NULL;
  } while (sv_scan_take_symbol (scan, ","));
  if (type == SV_PATTERN_LIST && sv_scan_take_symbol (scan, "|") &&
      (self->tail = scan_term (scan, depth + 1)) == NULL)
    return NULL;
  if (!sv_scan_take_symbol (scan, closing))
    return refuse (scan, type == SV_PATTERN_LIST ? "a comma or ]" : "a comma or }");
  return g_steal_pointer (&self);
}

static SvTermPattern *
scan_name (SvScan *scan)
{
  SvText name = sv_scan_peek_name (scan);

  if (name.len == 0 || !(sv_text_is (name, "_") || g_unichar_islower (g_utf8_get_char (name.data))))
    return refuse (scan, "a term, or _ for any");
  sv_scan_pass (scan, name);
  return sv_text_is (name, "_") ? pattern_new (SV_PATTERN_ANYTHING) : sv_term_pattern_new_atom (name);
}

static SvTermPattern *
scan_term (SvScan *scan, guint depth)
{
  char first = *scan->at;

  if (depth > MAX_NESTING) {
    sv_scan_fail (scan, (SvText){ scan->at, 0 }, NULL, "the term nests more than %d levels deep",
                  MAX_NESTING);
    return NULL;
  }
  if (sv_scan_take_symbol (scan, "{"))
    return scan_children (scan, SV_PATTERN_TUPLE, depth);
  if (sv_scan_take_symbol (scan, "["))
    return scan_children (scan, SV_PATTERN_LIST, depth);
  if (sv_scan_take_symbol (scan, "#{"))
    return scan_children (scan, SV_PATTERN_MAP, depth);
  if (sv_scan_take_symbol (scan, "<<"))
    return scan_binary (scan);
  if (first == '<' || first == '#')
    return scan_printed (scan, '>');
  if (strncmp (scan->at, "fun ", strlen ("fun ")) == 0)
    return scan_printed (scan, '/');
  if (sv_is_quote (first)) {
    g_autoptr (GArray) chars = scan_quoted (scan);

    return chars == NULL ? NULL : first == '"' ? string_new (chars) : atom_new (chars);
  }
  return g_ascii_isdigit (first) || first == '-' || first == '+' ? scan_number (scan) : scan_name (scan);
}

SvTermPattern *
sv_term_pattern_scan (SvScan *scan)
{
  return scan_term (scan, 0);
}
