/* Turns the entries of a Pony trace into events. They must come in time order. */
#pragma once

#include "sv-pony-record.h"

typedef struct _SvPonyEvents SvPonyEvents;

SvPonyEvents *sv_pony_events_new (SvTraceInput *input);
void sv_pony_events_free (SvPonyEvents *self);
void sv_pony_events_emit (SvPonyEvents *self, gsize index);
/* Says what the trace lacks. @is_left_open: its array never closed. */
void sv_pony_events_finish (SvPonyEvents *self, gboolean is_left_open);
