#include "sv-inquiry.h"
#include "sv-step.h"

static gboolean
parse_index (const char *text, SvEventId *index, GError **error)
{
  return (text != NULL && sv_text_to_uint (sv_text (text), index) && *index != SV_NO_EVENT) ||
         sv_fail (error, SV_ERROR_USAGE, "say where to start with --from and an event's index, from 1");
}

static gboolean
print_steps (SvInquiry *inquiry, SvEventId from, const SvStepQuery *query, guint limit, GError **error)
{
  SvListing listing = { inquiry->format };
  SvEventId at = sv_step_find (inquiry->rows, from, query, NULL, error);

  if (at == SV_NO_EVENT)
    return *error == NULL &&
           sv_fail (error, SV_ERROR_FAILED, "there is no such event %s event %" G_GUINT64_FORMAT,
                    query->is_backward ? "before" : "after", from);
  listing.writer.omit_numbers = TRUE;
  sv_listing_append_header (&listing, inquiry->out);
  while (at != SV_NO_EVENT && sv_inquiry_drain (inquiry, error)) {
    SvRow row;

    sv_rows_get_row (inquiry->rows, at, &row);
    sv_listing_append_row (&listing, inquiry->out, inquiry->rows, &row);
    at = --limit > 0 ? sv_step_find (inquiry->rows, at, query, NULL, error) : SV_NO_EVENT;
  }
  return TRUE;
}

int
sv_command_step (GOptionContext *options, char **arguments, GError **error)
{
  g_autofree char *from_text = NULL, *match_text = NULL, *limit_text = NULL;
  SvStepQuery query = { .actor = SV_NO_ACTOR };
  gboolean is_same_actor = FALSE;
  const GOptionEntry entries[] = {
    { "from", 0, 0, G_OPTION_ARG_STRING, &from_text, "The event to start at", "INDEX" },
    { "back", 0, 0, G_OPTION_ARG_NONE, &query.is_backward, "Go to earlier events" },
    { "same-actor", 0, 0, G_OPTION_ARG_NONE, &is_same_actor, "Stay with the actor of that event" },
    { "match", 0, 0, G_OPTION_ARG_STRING, &match_text, "Stop only at such events", "EXPR" },
    { "limit", 0, 0, G_OPTION_ARG_STRING, &limit_text, "Take up to N steps (default 1)", "N" },
    { NULL },
  };
  g_auto (SvInquiry) inquiry = { 0 };
  g_autoptr (SvFilter) match = NULL;
  SvEventId from = SV_NO_EVENT;
  guint limit = 1;

  if (!sv_inquiry_parse (&inquiry, options, entries, arguments, error) ||
      !parse_index (from_text, &from, error) ||
      (match_text != NULL && (match = sv_inquiry_parse_match (match_text, error)) == NULL) ||
      !sv_inquiry_parse_count ("--limit", limit_text, 1, &limit, error) || !sv_inquiry_load (&inquiry, error))
    return EXIT_FAILURE;

  query.match = match;
  if (from > sv_snapshot_get_n_events (inquiry.snapshot))
    sv_fail (error, SV_ERROR_FAILED, "there is no event %s; the last is %" G_GUINT64_FORMAT, from_text,
             sv_snapshot_get_n_events (inquiry.snapshot));
  else if (is_same_actor && (query.actor = sv_step_get_actor (inquiry.snapshot, from)) == SV_NO_ACTOR)
    sv_fail (error, SV_ERROR_FAILED, "event %s is a loss, which has no actor", from_text);
  else
    print_steps (&inquiry, from, &query, limit, error);
  return sv_inquiry_conclude (&inquiry, error);
}
