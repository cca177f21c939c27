/* The URLs by which a trace is opened. */
#pragma once

#include <glib.h>

gboolean sv_is_url (const char *path);
/* What may be shown and saved: it has no password. */
char *sv_url_to_display (const char *url);
/* Turns a page of Jaeger's interface into the request behind it. Any other URL stays as it is. */
GUri *sv_url_find_data (const char *url, GError **error);
