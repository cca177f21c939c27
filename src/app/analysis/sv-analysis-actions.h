/* A window's "analysis" actions: statistics, tracebacks (s: a filter), label-tracebacks and step (i: 1 or
 * -1). */
#pragma once

#include "sv-session.h"

#include <gtk/gtk.h>

void sv_analysis_actions_add (GtkWindow *window, SvSession *session);
