/* Nearly every item of an et log is a small event that a user has reported. Reading it in one pass, which
 * checks its contents by printing them, takes half the time of checking, splitting and printing it. */
#pragma once

#include "sv-text.h"

typedef struct {
  SvText tuple;
  gint64 ts; /* on the wall clock */
  guint detail;
  SvText from, to, label, contents; /* any terms, within @tuple */
  SvText printed;                   /* the contents as a JSON string, or absent if they are not plain */
} SvEtReport;

/* Takes an item's unchecked bytes, and gives what sv_erlang_item_parse() would, with @printed in @scratch.
 * After FALSE the item may still be good. */
gboolean sv_et_shortcut_read (SvText item, GString *scratch, SvEtReport *report);
