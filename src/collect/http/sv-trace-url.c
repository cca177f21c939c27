#include "sv-trace-url.h"

#include "sv-error.h"

#include <string.h>

#define FLAGS                                                                                                \
  (G_URI_FLAGS_HAS_PASSWORD | G_URI_FLAGS_ENCODED | G_URI_FLAGS_PARSE_RELAXED | G_URI_FLAGS_SCHEME_NORMALIZE)

gboolean
sv_is_url (const char *path)
{
  return g_ascii_strncasecmp (path, "http://", strlen ("http://")) == 0 ||
         g_ascii_strncasecmp (path, "https://", strlen ("https://")) == 0;
}

char *
sv_url_to_display (const char *url)
{
  g_autoptr (GRegex) password = g_regex_new ("^([^/]*//[^:/@]*):[^/]*@", 0, 0, NULL);
  g_autofree char *valid = g_utf8_make_valid (url, -1);

  return g_regex_replace (password, valid, -1, 0, "\\1@", 0, NULL);
}

static GUri *
replace_request (GUri *uri, const char *base, const char *path, const char *query)
{
  g_autofree char *whole = g_strconcat (base, path, NULL);

  return g_uri_build_with_user (FLAGS, g_uri_get_scheme (uri), g_uri_get_user (uri), g_uri_get_password (uri),
                                NULL, g_uri_get_host (uri), g_uri_get_port (uri), whole, query, NULL);
}

/* The pages are BASE/trace/ID, BASE/trace/ID...ID for a comparison, and BASE/search?QUERY. */
GUri *
sv_url_find_data (const char *url, GError **error)
{
  g_autoptr (GRegex) page = g_regex_new (
      "^(.*?)(?<!/api)(?<!/api/v2)/(?:trace/([[:xdigit:]]+)(?:\\.\\.\\.([[:xdigit:]]+))?|search)/?$", 0, 0,
      NULL);
  g_autoptr (GUri) uri = g_utf8_validate (url, -1, NULL) ? g_uri_parse (url, FLAGS, NULL) : NULL;
  g_autoptr (GMatchInfo) match = NULL;
  g_autofree char *base = NULL, *id = NULL, *other_id = NULL, *request = NULL;

  if (uri == NULL || g_uri_get_host (uri) == NULL || g_uri_get_host (uri)[0] == '\0') {
    sv_fail (error, SV_ERROR_USAGE, "it is no URL such as http://localhost:16686/trace/ID");
    return NULL;
  }
  if (!g_regex_match (page, g_uri_get_path (uri), 0, &match))
    return g_steal_pointer (&uri);
  base = g_match_info_fetch (match, 1);
  id = g_match_info_fetch (match, 2);
  other_id = g_match_info_fetch (match, 3);
  if (id == NULL || id[0] == '\0')
    return replace_request (uri, base, "/api/traces", g_uri_get_query (uri));
  if (other_id != NULL && other_id[0] != '\0') {
    request = g_strconcat ("traceID=", id, "&traceID=", other_id, NULL);
    return replace_request (uri, base, "/api/traces", request);
  }
  request = g_strconcat ("/api/traces/", id, NULL);
  return replace_request (uri, base, request, NULL);
}
