/* The error domain for operations that fail as a whole. Bad records are diagnostics instead. */
#pragma once

#include <glib.h>

#define SV_ERROR (sv_error_quark ())

typedef enum {
  SV_ERROR_FAILED,
  SV_ERROR_USAGE,  /* the user asked for something that makes no sense; commands exit with 2 */
  SV_ERROR_IN_USE, /* another program listens on the address */
  SV_ERROR_BAD_GREETING,
} SvError;

GQuark sv_error_quark (void);
/* Both return FALSE. The second adds ": " and the text of errno. */
gboolean sv_fail (GError **error, SvError code, const char *format, ...) G_GNUC_PRINTF (3, 4);
gboolean sv_fail_with_errno (GError **error, const char *format, ...) G_GNUC_PRINTF (2, 3);
