/* What a row says in words. The window and every export share this, so they all say the same. */
#pragma once

#include "sv-rows.h"

typedef enum {
  SV_FORM_ARROW,
  SV_FORM_ACTION, /* both ends on one lane */
  SV_FORM_STUB,   /* one end has no lane */
  SV_FORM_LOSS,
} SvRowForm;

SvRowForm sv_row_get_form (const SvRow *row);
/* The lane of an action or a stub. */
guint32 sv_row_get_only_lane (const SvRow *row);
/* The label, with the names that the lanes do not tell; at most @max_bytes of each. It is the user's text,
 * so escape it for its output. Returns whether it ends in such names. */
gboolean sv_row_append_caption (const SvRow *row, const SvLanes *lanes, gsize max_bytes, GString *out);
