/* Runs the seeds, and the inputs that once found a fault, through the fuzz targets. */
#include "fuzz.h"
#include "sv-formats.h"

static void
test_replay (gconstpointer data)
{
  const Target *target = data;
  g_autoptr (GPtrArray) seeds = list_seeds (target);
  guint n_understood = 0;

  for (guint i = 0; i < seeds->len; i++) {
    const Seed *seed = seeds->pdata[i];
    /* Of the exact size, so that the sanitizer sees a read past its end. */
    g_autofree char *bytes = g_memdup2 (seed->bytes->str, seed->bytes->len);

    g_test_message ("%s", seed->name);
    n_understood += target->run (target, (SvText){ bytes, seed->bytes->len });
  }
  g_assert_cmpuint (n_understood, >, 0);
}

static gboolean
has_target (const char *format)
{
  for (const Target *target = targets; target->name != NULL; target++)
    if (g_strcmp0 (target->format, format) == 0)
      return TRUE;
  return FALSE;
}

/* The message for an unknown file is made from the table of formats. */
static void
test_every_format_has_a_target (void)
{
  g_autofree char *message = sv_formats_explain_no_events (NULL);
  const char *start = strstr (message, "), ") + 3;
  g_autofree char *list = g_strndup (start, strcspn (start, ";"));
  g_auto (GStrv) names = g_regex_split_simple (", | and ", list, 0, 0);

  g_assert_true (g_strv_contains ((const char *const *) names, "pcap"));
  for (char **name = names; *name != NULL; name++)
    if (!has_target (*name))
      g_error ("the format %s has no row in targets.c", *name);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/replay/every-format-has-a-target", test_every_format_has_a_target);
  for (const Target *target = targets; target->name != NULL; target++) {
    g_autofree char *path = g_strconcat ("/replay/", target->name, NULL);

    g_test_add_data_func (path, target, test_replay);
  }
  return g_test_run ();
}
