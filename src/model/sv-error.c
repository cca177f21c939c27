#include "sv-error.h"

#include <errno.h>

G_DEFINE_QUARK (sv_error, sv_error)

gboolean
sv_fail (GError **error, SvError code, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_propagate_error (error, g_error_new_valist (SV_ERROR, (int) code, format, arguments));
  va_end (arguments);
  return FALSE;
}

gboolean
sv_fail_with_errno (GError **error, const char *format, ...)
{
  const char *cause = g_strerror (errno);
  g_autofree char *what = NULL;
  va_list arguments;

  va_start (arguments, format);
  what = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  return sv_fail (error, SV_ERROR_FAILED, "%s: %s", what, cause);
}
