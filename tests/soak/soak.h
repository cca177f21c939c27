/* The parts of the soak: clients that misbehave, and views that are at work meanwhile. */
#pragma once

#include "sv-document.h"

#define N_CLIENTS 500

/* Connects N_CLIENTS at once, in turn to each of @addresses, and returns when the receiver has read them all.
 * Each good record has the label "good" and its number as its contents, counting from *@n_good. */
void run_clients (const char *const *addresses, guint64 *n_good);

typedef struct _Views Views;

/* Threads that filter, search and analyse the latest snapshot, again and again. */
Views *views_start (SvDocument *document);
/* Cancels their work in hand, and frees them. */
void views_stop (Views *self);
