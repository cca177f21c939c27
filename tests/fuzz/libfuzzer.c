/* libFuzzer's way in. FUZZ_TARGET names the target; without it, the names are printed. The seeds are first
 * written to the folder FUZZ_SEEDS, if that is set. */
#include "fuzz.h"

#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerInitialize (int *argc, char ***argv);
int LLVMFuzzerTestOneInput (const guint8 *data, size_t size);

static const Target *target;

static void
write_seeds (const char *folder)
{
  g_autoptr (GPtrArray) seeds = list_seeds (target);

  for (guint i = 0; i < seeds->len; i++) {
    const GString *bytes = ((Seed *) seeds->pdata[i])->bytes;
    g_autofree char *path = g_strdup_printf ("%s/seed-%u", folder, i);

    g_assert_true (g_file_set_contents_full (path, bytes->str, (gssize) bytes->len, 0, 0666, NULL));
  }
}

/* GLib would raise SIGTRAP, for which libFuzzer saves no input. */
static void
abort_on_warning (const char *domain, GLogLevelFlags level, const char *message, gpointer data)
{
  if ((level & G_LOG_LEVEL_MASK) > G_LOG_LEVEL_WARNING)
    return;
  fprintf (stderr, "%s\n", message);
  abort ();
}

int
LLVMFuzzerInitialize (int *argc, char ***argv)
{
  const char *name = g_getenv ("FUZZ_TARGET");

  for (target = targets; target->name != NULL && g_strcmp0 (name, target->name) != 0; target++)
    if (name == NULL)
      puts (target->name);
  if (target->name == NULL)
    exit (name != NULL);
  browse_one_in = 8;
  g_log_set_default_handler (abort_on_warning, NULL);
  if (g_getenv ("FUZZ_SEEDS") != NULL)
    write_seeds (g_getenv ("FUZZ_SEEDS"));
  return 0;
}

int
LLVMFuzzerTestOneInput (const guint8 *data, size_t size)
{
  target->run (target, (SvText){ (const char *) data, size });
  return 0;
}
