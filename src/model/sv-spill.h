/* Keeps the process's private memory bounded. What grows with a trace is claimed from one budget, and what
 * does not fit is mapped from nameless files, whose pages the kernel may drop. Any thread may call these. */
#pragma once

#include <glib.h>

#define SV_SPILL_BUDGET ((gsize) 184 * 1024 * 1024)

/* Whether @size more bytes fit in the budget. If so, they count until they are released. */
gboolean sv_spill_claim (gsize size);
void sv_spill_release (gsize size);
/* For tests, which have little memory to fill. */
void sv_spill_set_budget (gsize size);

/* A private file in @folder, which is made if need be; or -1, also if @folder is NULL. */
int sv_open_nameless_file (const char *folder);
/* seqview's folder under XDG_CACHE_HOME. The folder for temporary files may itself be in memory. */
char *sv_spill_get_folder (void);

/* @handler hears of the first failure only, on any thread. Set it before any thread starts. */
void sv_spill_set_failure_handler (void (*handler) (const char *message));
/* Reports errno as the reason why the folder takes no more. The caller keeps its data in memory. */
void sv_spill_report_failure (void);
