/* Nearly every item of an et log is a user's event between two atoms, which needs nothing of the translator.
 * Reading it in one pass that also checks it takes less than half the time. */
#pragma once

#include "sv-event.h"

/* Takes an item's unchecked bytes. Gives exactly the event that the translator would, with its contents in
 * @scratch and no source; or FALSE, and then the item may still be good. @event starts out zeroed, and can
 * be passed again and again. */
gboolean sv_et_shortcut_read (SvText item, GString *scratch, SvEvent *event);
