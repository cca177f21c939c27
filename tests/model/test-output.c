#include "sv-output.h"

#include <glib/gstdio.h>
#include <unistd.h>

static void
write_through (const char *path, const char *text, gboolean commits)
{
  g_autoptr (SvOutput) output = sv_output_new (path, 0666, NULL);

  g_string_append (sv_output_get_buffer (output), text);
  g_assert_true (commits ? sv_output_commit (output, NULL) : sv_output_drain (output, NULL));
}

static void
assert_holds (const char *path, const char *text)
{
  g_autofree char *found = NULL;

  g_assert_true (g_file_get_contents (path, &found, NULL, NULL));
  g_assert_cmpstr (found, ==, text);
}

static void
test_replaces_only_on_commit (void)
{
  g_autofree char *folder = g_dir_make_tmp (NULL, NULL), *large = g_strnfill (1000000, 'x');
  g_autofree char *path = g_build_filename (folder, "file", NULL),
                  *link = g_build_filename (folder, "link", NULL);
  GStatBuf status;

  write_through (path, "old", TRUE);
  g_assert_no_errno (g_chmod (path, 0600));
  g_assert_no_errno (symlink (path, link));
  write_through (link, large, FALSE);
  assert_holds (path, "old");
  write_through (link, "new", TRUE);
  assert_holds (path, "new");
  g_assert_no_errno (g_stat (path, &status));
  g_assert_cmpuint (status.st_mode & 0777, ==, 0600);

  g_unlink (link);
  g_unlink (path);
  g_assert_no_errno (g_rmdir (folder)); /* fails if a temporary file is left */
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/output/replaces-only-on-commit", test_replaces_only_on_commit);
  return g_test_run ();
}
