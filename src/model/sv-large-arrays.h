/* Arrays with an element for each call or event. Those that do not fit in the budget of sv-spill.h lie in a
 * file. Only the functions here may free or resize one. */
#pragma once

#include <glib.h>

/* Like g_new0(). */
#define sv_new_large(type, count) ((type *) sv_alloc_large ((count), sizeof (type)))
/* Like g_renew(), but new elements are zeros. */
#define sv_renew_large(type, array, count) ((type *) sv_realloc_large ((array), (count), sizeof (type)))
/* Like g_autofree. */
#define sv_autofree_large __attribute__ ((cleanup (sv_free_large_variable)))

gpointer sv_alloc_large (gsize count, gsize size) __attribute__ ((returns_nonnull));
/* In both, @array may be NULL. */
gpointer sv_realloc_large (gpointer array, gsize count, gsize size) __attribute__ ((returns_nonnull));
void sv_free_large (gpointer array);

static inline void
sv_free_large_variable (gpointer variable)
{
  sv_free_large (*(gpointer *) variable);
}
