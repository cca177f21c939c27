#include "sv-json-scan.h"
#include "sv-json.h"

static void
test_valid (void)
{
  const char *const texts[] = { "0",
                                "-0",
                                "1.50",
                                "-1E+400",
                                "true",
                                "false",
                                "null",
                                "[]",
                                "{}",
                                " [ 1 ,\r\n\t2 ] ",
                                "\"\"",
                                "\"é😀\x7f\"",
                                "\"\\ud800\\u0000\\/\\b\"",
                                "{\"\":{\"a\":[null]},\"\":1}" };

  for (guint i = 0; i < G_N_ELEMENTS (texts); i++)
    if (!sv_json_is_valid (sv_text (texts[i])))
      g_error ("refused: %s", texts[i]);
}

static void
test_invalid (void)
{
  const char *const texts[] = { "",
                                " ",
                                "01",
                                "+1",
                                "-",
                                "1.",
                                ".5",
                                "1e",
                                "0x1",
                                "NaN",
                                "True",
                                "nul",
                                "1 2",
                                "[1,]",
                                "[,1]",
                                "[1}",
                                "[1 2]",
                                "{a:1}",
                                "'a'",
                                "{\"a\"}",
                                "{\"a\":}",
                                "{\"a\":1,}",
                                "\"a",
                                "\"\t\"",
                                "\"\\x\"",
                                "\"\\u12g4\"",
                                "\"\\",
                                "\"\xff\"",
                                "\"\xc0\x80\"",
                                "\"\xed\xa0\x80\"" };

  for (guint i = 0; i < G_N_ELEMENTS (texts); i++)
    if (sv_json_is_valid (sv_text (texts[i])))
      g_error ("accepted: %s", texts[i]);
  g_assert_false (sv_json_is_valid ((SvText){ "1\0", 2 }));
}

/* The reader tells "wait for more" from "malformed" by this alone. */
static void
test_cut_input_fails_at_its_end (void)
{
  const char *text =
      "{\"a key longer than one vector\" : [true,false,null,-12.5e+3,\"\\u00e9\\né\"],\"b\":{}}";

  for (gsize len = 0; len < strlen (text); len++) {
    g_autofree char *cut = memcpy (g_malloc0 (len + SV_JSON_PADDING), text, len);
    SvJsonScan scan = { 0 };

    g_assert_null (sv_json_scan_value (&scan, cut, SV_JSON_MAX_DEPTH));
    g_assert_true (scan.error_at == cut + len);
  }
}

static void
test_control_character_at_any_offset (void)
{
  for (gsize offset = 1; offset < 49; offset++) {
    g_autofree char *text = g_strnfill (50, 'x');

    text[0] = text[49] = '"';
    g_assert_true (sv_json_is_valid (sv_text (text)));
    text[offset] = '\x1f';
    g_assert_false (sv_json_is_valid (sv_text (text)));
  }
}

static void
test_escapes (void)
{
  g_autoptr (GString) text = g_string_new (NULL), json = g_string_new (NULL);

  sv_json_append_text (text, sv_text ("\"\\\"\\\\\\/\\n\\u001b\\ud83d\\ude00\\ud83d!\\u0000\\u2028\""));
  g_assert_cmpstr (text->str, ==, "\"\\/\n\x1b😀\uFFFD!" SV_TEXT_NUL "\u2028");
  sv_json_append_string (json, sv_text (text->str));
  g_assert_cmpstr (json->str, ==, "\"\\\"\\\\/\\n\\u001b😀\uFFFD!\\u0000\\u2028\"");
}

static void
test_members (void)
{
  SvText object = sv_text ("{\"a\":{\"b\":[1,\"],\"]},\"b\":\"x\\\",y\",\"c\":null}");
  g_autofree char *b = sv_json_dup_member (object, "b");

  g_assert_true (sv_text_is (sv_json_get (object, "a"), "{\"b\":[1,\"],\"]}"));
  g_assert_cmpstr (b, ==, "x\",y");
  g_assert_null (sv_json_get (object, "c").data);
  g_assert_null (sv_json_get (sv_text ("[\"a\"]"), "a").data);
}

static void
test_pretty_and_compact (void)
{
  const char *compact = "{\"a b\":[1.50,{}],\"c\":\": ,\"}";
  g_autoptr (GString) pretty = g_string_new (NULL);
  char again[64] = "";

  sv_json_append_pretty (pretty, sv_text (compact));
  g_assert_cmpstr (pretty->str, ==, "{\n  \"a b\": [\n    1.50,\n    {}\n  ],\n  \"c\": \": ,\"\n}");
  sv_json_compact (sv_text (pretty->str), again);
  g_assert_cmpstr (again, ==, compact);
}

/* The texts are allocated at their exact size, so that a sanitizer sees a vector that reads past them. */
static void
test_escaping_at_any_offset (void)
{
  static const char *const cases[][3] = { { "\"", "\\\"", "\"" },
                                          { "\\", "\\\\", "\\" },
                                          { "\n", "\\n", "\\n" },
                                          { "\x7f", "\\u007f", "\\u007f" },
                                          { "\x1f", "\\u001f", "\\u001f" },
                                          { "é", "é", "é" },
                                          { "~", "~", "~" },
                                          { "", "", "" } };
  const char *plain = "0123456789 abcdefghijklmnopqrstuvwxyz";

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    for (int size = 0; size < 36 * 36; size++) {
      int before = size / 36, after = size % 36;
      g_autofree char *text = g_strdup_printf ("%.*s%s%.*s", before, plain, cases[i][0], after, plain);
      g_autofree char *exact = g_memdup2 (text, strlen (text));
      g_autofree char *wanted = g_strdup_printf ("\"%.*s%s%.*s\"%.*s%s%.*s", before, plain, cases[i][1],
                                                 after, plain, before, plain, cases[i][2], after, plain);
      g_autoptr (GString) found = g_string_new (NULL);

      sv_json_append_string (found, (SvText){ exact, strlen (text) });
      sv_json_append_printable (found, (SvText){ exact, strlen (text) });
      g_assert_cmpstr (found->str, ==, wanted);
    }
  }
}

static void
test_children_at_any_offset (void)
{
  static const char *const values[] = {
    "1",  "-1.5e+300000000000000000",      "\"\"", "\"a\\\\\"", "\"\\\",]}\\\"\"",
    "[]", "{\"]\":[[1,\"}\"],{}],\"b\":2}"
  };

  for (guint i = 0; i < G_N_ELEMENTS (values); i++) {
    for (gsize size = 0; size < 40; size++) {
      g_autofree char *name = g_strnfill (size, 'k');
      g_autofree char *run = g_strdup_printf ("\"%s\":%s,\"\":%s", name, values[i], values[i]);

      /* Whatever is cut off, nothing beyond it is read. */
      for (gsize len = 1; len <= strlen (run); len++) {
        g_autofree char *exact = g_memdup2 (run, len);
        SvJsonIter iter = sv_json_iterate_run ((SvText){ exact, len }, TRUE);
        guint n_whole = 0;

        for (SvText key, value; sv_json_iter_next (&iter, &key, &value);)
          n_whole += key.len == (n_whole == 0 ? size : 0) + 2 && sv_text_is (value, values[i]);
        g_assert_cmpint (n_whole == 2, ==, len == strlen (run));
      }
    }
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/json/valid", test_valid);
  g_test_add_func ("/json/invalid", test_invalid);
  g_test_add_func ("/json/cut-input-fails-at-its-end", test_cut_input_fails_at_its_end);
  g_test_add_func ("/json/control-character-at-any-offset", test_control_character_at_any_offset);
  g_test_add_func ("/json/escapes", test_escapes);
  g_test_add_func ("/json/escaping-at-any-offset", test_escaping_at_any_offset);
  g_test_add_func ("/json/children-at-any-offset", test_children_at_any_offset);
  g_test_add_func ("/json/members", test_members);
  g_test_add_func ("/json/pretty-and-compact", test_pretty_and_compact);
  return g_test_run ();
}
