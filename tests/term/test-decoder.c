/* Encodings that no current Erlang writes, and bytes that are no term. tests/erlang compares the rest with
 * Erlang itself. */
#include "sv-json.h"
#include "sv-term-plain.h"

#define TERM(literal)                                                                                        \
  {                                                                                                          \
    literal, sizeof (literal) - 1                                                                            \
  }
#define NODE "w\3n@h"

static const struct {
  SvText term;
  const char *printed;
} examples[] = {
  { TERM ("s\2\xE5k"), "åk" },
  { TERM ("v\0\2ok"), "ok" },
  { TERM ("w\2\xFF\xFF"), "'\uFFFD\uFFFD'" },
  { TERM ("n\3\1\0\0\0"), "0" },
  { TERM ("o\0\0\0\2\1\0\1"), "-256" },
  { TERM ("g" NODE "\0\0\0\7\0\0\0\1\2"), "<0.7.1>" },
  { TERM ("f" NODE "\0\0\0\7\2"), "#Port<0.7>" },
  { TERM ("x" NODE "\0\0\0\1\0\0\0\0\0\0\0\2"), "#Port<0.4294967296>" },
  { TERM ("e" NODE "\0\0\0\7\2"), "#Ref<0.7>" },
  { TERM ("r\0\2" NODE "\2\0\0\0\7\0\0\0\10"), "#Ref<0.8.7>" },
  { TERM ("l\0\0\0\1w\1al\0\0\0\1w\1bk\0\1\3"), "[a,b,3]" },
  { TERM ("l\0\0\0\0w\1a"), "a" },
  { TERM ("t\0\0\0\2w\1ah\2M\0\0\0\1\3\xA0jm\0\0\0\1xqw\1mw\1fa\2"),
    "#{a => {<<5:3>>,[]},<<\"x\">> => fun m:f/2}" },
  { TERM ("h\3t\0\0\0\1jjl\0\0\0\2k\0\1sm\0\0\0\1bjb\xFF\xFF\xFF\xFE"),
    "{#{[] => []},[\"s\",<<\"b\">>],-2}" },
  { TERM ("h\2X" NODE "\0\0\0\7\0\0\0\1\0\0\0\2d\0\2ok"), "{<0.7.1>,ok}" },
  { TERM ("h\2Xd\0\3n@h\0\0\0\7\0\0\0\1\0\0\0\2j"), "{<0.7.1>,[]}" },
  { TERM ("h\2a\1b\xFF\xFF\xFF\xFE"), "{1,-2}" },
  { TERM ("i\0\0\0\2n\5\0\0\0\0\0\1a\3"), "{4294967296,3}" },
  { TERM ("h\11jjjjjjjjj"), "{[],[],[],[],[],[],[],[],[]}" },
  { TERM ("C\0\0\0\2\0w\1mw\1rw\1xw\1ya\1a\2"), "#m:r{x = 1,y = 2}" },
};

static void
test_printing (void)
{
  for (gsize i = 0; i < G_N_ELEMENTS (examples); i++) {
    g_autoptr (GString) text = g_string_new (NULL);

    g_assert_cmpstr (sv_term_check (examples[i].term), ==, NULL);
    g_assert_false (sv_term_print (text, examples[i].term, G_MAXSIZE));
    g_assert_cmpstr (text->str, ==, examples[i].printed);
  }
}

static void
test_equality (void)
{
  static const struct {
    SvText a, b;
    gboolean are_equal;
  } pairs[] = {
    { TERM ("d\0\1\xE5"), TERM ("w\2\xC3\xA5"), TRUE },
    { TERM ("a\7"), TERM ("n\2\0\7\0"), TRUE },
    { TERM ("k\0\2ab"), TERM ("l\0\0\0\1aak\0\1b"), TRUE },
    { TERM ("t\0\0\0\2a\1ja\2j"), TERM ("t\0\0\0\2a\2ja\1j"), TRUE },
    { TERM ("M\0\0\0\1\3\xA0"), TERM ("M\0\0\0\1\3\xA7"), TRUE },
    { TERM ("Y" NODE "\0\0\0\7\0\0\0\2"), TERM ("x" NODE "\0\0\0\0\0\0\0\7\0\0\0\2"), TRUE },
    { TERM ("a\1"), TERM ("F\x3F\xF0\0\0\0\0\0\0"), FALSE },
    { TERM ("k\0\1a"), TERM ("m\0\0\0\1a"), FALSE },
    { TERM ("h\1a\1"), TERM ("k\0\1\1"), FALSE },
    { TERM ("l\0\0\0\1a\1a\2"), TERM ("k\0\2\1\2"), FALSE },
    { TERM ("g" NODE "\0\0\0\7\0\0\0\0\1"), TERM ("g" NODE "\0\0\0\7\0\0\0\0\2"), FALSE },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (pairs); i++) {
    g_assert_cmpint (sv_term_equal (pairs[i].a, pairs[i].b), ==, pairs[i].are_equal);
    g_assert_cmpint (sv_term_hash (pairs[i].a, 0) == sv_term_hash (pairs[i].b, 0), ==, pairs[i].are_equal);
  }
}

static GString *
nest (guint depth)
{
  GString *term = g_string_new (NULL);

  while (depth-- > 0)
    g_string_append (term, "h\1");
  return g_string_append_c (term, 'j');
}

static void
test_limits (void)
{
  g_autoptr (GString) deepest = nest (SV_TERM_MAX_DEPTH);
  g_autoptr (GString) too_deep = nest (SV_TERM_MAX_DEPTH + 1);
  g_autoptr (GString) scratch = g_string_new (NULL);
  SvText term;

  g_assert_null (sv_term_check (sv_text (deepest->str)));
  g_assert_cmpstr (sv_term_check (sv_text (too_deep->str)), ==, "the term is nested more than 512 deep");
  g_assert_cmpstr (sv_term_check ((SvText) TERM ("jj")), ==, "other bytes follow the term");
  g_assert_nonnull (sv_term_check ((SvText) TERM ("l\xFF\xFF\xFF\xFFj")));
  g_assert_nonnull (sv_term_check ((SvText) TERM ("F\x7F\xF8\0\0\0\0\0\0")));
  g_assert_cmpstr (sv_term_unpack ((SvText) TERM ("\x83P\x7F\0\0\0xxxx"), scratch, &term), ==,
                   "the term is larger than 16 MiB");
  g_assert_cmpstr (sv_term_unpack ((SvText) TERM ("\x83P\0\0\0\7xxxx"), scratch, &term), ==,
                   "the compressed term is damaged");
}

static void
assert_same_part (SvText a, SvText b)
{
  g_assert_true (a.data == b.data);
  g_assert_cmpuint (a.len, ==, b.len);
}

static void
assert_ints_as_split (SvText term)
{
  gint64 values[2], expected[2];
  SvText parts[2];
  gboolean are_ints = sv_term_split_tuple (term, parts, 2) == 2 && sv_term_get_int (parts[0], &expected[0]) &&
                      sv_term_get_int (parts[1], &expected[1]);

  g_assert_cmpint (sv_term_get_ints (term, values, 2), ==, are_ints);
  if (are_ints)
    g_assert_cmpmem (values, sizeof values, expected, sizeof expected);
}

static void
assert_one_walk_as_two (SvText term)
{
  g_autofree char *bytes = g_malloc (term.len + 1);
  SvText external = { bytes, term.len + 1 }, whole, parts[SV_TERM_MAX_SPLIT];
  g_autoptr (GString) scratch = g_string_new (NULL);
  const char *problem;
  SvSplitTerm split;

  bytes[0] = (char) SV_TERM_VERSION_BYTE;
  if (term.len > 0)
    memcpy (bytes + 1, term.data, term.len);
  problem = sv_term_unpack (external, scratch, &whole);
  g_assert_cmpstr (sv_term_unpack_split (external, scratch, &split), ==, problem);
  if (problem != NULL)
    return;
  assert_same_part (split.whole, whole);
  g_assert_cmpint (split.size, ==, sv_term_split_tuple (whole, parts, SV_TERM_MAX_SPLIT));
  for (gsize i = 0; i < SV_TERM_MAX_SPLIT; i++)
    assert_same_part (split.elements[i], parts[i]);
}

/* In memory of exactly its size, so that a sanitizer sees any step past its end. */
static void
use_in_every_way (SvText bytes, SvText other)
{
  g_autofree char *copy = g_memdup2 (bytes.data, bytes.len);
  g_autoptr (GString) text = g_string_new (NULL);
  g_autoptr (GString) json = g_string_new (NULL);
  g_autoptr (GString) unescaped = g_string_new (NULL);
  SvText term = { copy, bytes.len }, parts[2];

  sv_term_print (text, term, G_MAXSIZE);
  g_assert_true (g_utf8_validate_len (text->str, text->len, NULL));
  if (sv_term_print_plain (g_string_truncate (json, 0), term, G_MAXSIZE, FALSE))
    g_assert_null (sv_term_check (term));
  sv_term_print_json (g_string_truncate (json, 0), term, G_MAXSIZE);
  sv_json_append_text (unescaped, (SvText){ json->str, json->len });
  g_assert_cmpstr (unescaped->str, ==, text->str);
  sv_term_append_text (text, term);
  sv_term_split_tuple (term, parts, 2);
  assert_ints_as_split (term);
  assert_one_walk_as_two (term);
  g_assert_cmpuint (sv_term_count (term), <=, term.len);
  g_assert_true (!sv_term_equal (term, other) || sv_term_hash (term, 0) == sv_term_hash (other, 0));
  g_assert_cmpint (sv_term_equal (term, other), ==, sv_term_equal (other, term));
  if (sv_term_check (term) == NULL)
    sv_term_append_source (text, term);
}

static void
test_any_bytes (void)
{
  for (gsize i = 0; i < G_N_ELEMENTS (examples); i++) {
    SvText whole = examples[i].term;

    for (gsize at = 0; at < whole.len; at++) {
      g_autofree char *changed = g_memdup2 (whole.data, whole.len);

      g_assert_nonnull (sv_term_check ((SvText){ whole.data, at }));
      use_in_every_way ((SvText){ whole.data, at }, whole);
      for (guint byte = 0; byte < 256; byte++) {
        changed[at] = (char) byte;
        use_in_every_way ((SvText){ changed, whole.len }, whole);
      }
    }
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/term/printing", test_printing);
  g_test_add_func ("/term/equality", test_equality);
  g_test_add_func ("/term/limits", test_limits);
  g_test_add_func ("/term/any-bytes", test_any_bytes);
  return g_test_run ();
}
