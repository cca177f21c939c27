#include "sv-record-writer.h"

#include "sv-json.h"
#include "sv-own-keys.h"
#include "sv-time.h"

/* So that titles never make a line too long to be read. */
#define MAX_TITLES_SIZE 65536

/* The titles on their way into one record. Those that are too many go into @out, ahead of it. */
typedef struct {
  GString *out;
  GString *members; /* NULL until the first */
} Titles;

/* Every member ends in a comma; the last one becomes the closing brace. These are inlined, so that a key is
 * copied with a known length. */
SV_ALWAYS_INLINE void
append_key (GString *out, const char *key)
{
  char *at = sv_string_reserve (out, strlen (key) + strlen ("\"\":"));

  *at++ = '"';
  sv_string_commit (out, mempcpy (mempcpy (at, key, strlen (key)), "\":", 2));
}

SV_ALWAYS_INLINE void
append_number (GString *out, const char *key, gint64 value)
{
  append_key (out, key);
  sv_append_int (out, value);
  g_string_append_c (out, ',');
}

SV_ALWAYS_INLINE void
append_text (GString *out, const char *key, SvText text)
{
  if (text.data == NULL)
    return;
  append_key (out, key);
  sv_json_append_string (out, text);
  g_string_append_c (out, ',');
}

SV_ALWAYS_INLINE void
append_json (GString *out, const char *key, SvText json)
{
  if (json.len == 0)
    return;
  if (key != NULL)
    append_key (out, key);
  sv_json_append_printable (out, json);
  g_string_append_c (out, ',');
}

static void
append_extras (GString *out, SvText extras, gboolean is_listing)
{
  g_autoptr (GString) wrapped = NULL;

  if (is_listing && sv_own_keys_need_wrapping (extras)) {
    sv_own_keys_wrap (wrapped = g_string_new (NULL), extras);
    extras = (SvText){ wrapped->str, wrapped->len };
  }
  append_json (out, NULL, extras);
}

SV_ALWAYS_INLINE void
append_base64 (GString *out, const char *key, SvText bytes)
{
  g_autofree char *encoded = NULL;

  if (bytes.data == NULL)
    return;
  encoded = g_base64_encode ((const guchar *) bytes.data, bytes.len);
  append_text (out, key, sv_text (encoded));
}

/* The clock is declared wherever a reader would otherwise guess wrongly. A declaration lasts, so after
 * one for another clock even the wall clock needs its own. */
static void
append_clock (SvRecordWriter *self, GString *out, const SvEvent *event)
{
  if (event->clock == SV_CLOCK_NONE)
    return;
  if (!sv_clock_tells_date (event->clock))
    self->declared_other_clock = TRUE;
  if (event->clock != SV_CLOCK_WALL || self->declared_other_clock || !sv_time_is_plausible_date (event->ts))
    append_text (out, "sv_clock", sv_text (sv_clock_get_name (event->clock)));
}

static void
append_origin (const SvRecordWriter *self, GString *out, const SvEvent *event)
{
  if (event->source != NULL && (self->name_files || event->source->format == NULL))
    append_json (out, "sv_source", sv_text (event->source->json));
  if (self->omit_numbers)
    return;
  if (event->seq != 0)
    append_number (out, "sv_seq", (gint64) event->seq);
  if (event->absent.last != 0)
    g_string_append_printf (out, "\"sv_absent\":[%" G_GUINT64_FORMAT ",%" G_GUINT64_FORMAT "],",
                            event->absent.first, event->absent.last);
}

static void
append_titles (GString *out, const GString *members)
{
  append_key (out, SV_TITLES_KEY);
  g_string_append_len (g_string_append_c (out, '{'), members->str, (gssize) members->len - 1);
  g_string_append (out, "},");
}

static void
close_record (GString *out)
{
  out->str[out->len - 1] = '}';
  g_string_append_c (out, '\n');
}

static void
append_titles_line (Titles *titles)
{
  if (titles->members == NULL)
    return;
  append_titles (g_string_append_c (titles->out, '{'), titles->members);
  close_record (titles->out);
  g_string_free (g_steal_pointer (&titles->members), TRUE);
}

static void
add_title (guint32 actor, SvText name, SvText title, gpointer data)
{
  Titles *titles = data;

  if (titles->members == NULL)
    titles->members = g_string_new (NULL);
  sv_json_append_string (titles->members, name);
  sv_json_append_string (g_string_append_c (titles->members, ':'), title);
  if (g_string_append_c (titles->members, ',')->len > MAX_TITLES_SIZE)
    append_titles_line (titles);
}

/* A writer that starts with no titles meets each as a change, so it need not remember its actors. */
void
sv_record_writer_use_titles (SvRecordWriter *self, SvTitles *titles)
{
  self->titles = titles;
  self->actors = sv_titles_is_empty (titles) ? NULL : sv_names_new (SV_MAX_ACTORS);
}

void
sv_record_writer_flush_titles (SvRecordWriter *self, GString *out)
{
  Titles titles = { out };

  if (self->titles != NULL)
    sv_titles_catch_up (self->titles, &self->told, self->actors, add_title, &titles);
  append_titles_line (&titles);
}

void
sv_record_writer_clear (SvRecordWriter *self)
{
  g_clear_pointer (&self->actors, sv_names_free);
}

/* Returns the members that the record of @event is to carry, or NULL. */
G_GNUC_NO_INLINE static GString *
gather_titles (SvRecordWriter *self, GString *out, const SvEvent *event)
{
  Titles titles = { out };

  if (self->actors != NULL && event->kind != SV_KIND_LOSS) {
    sv_names_intern (self->actors, event->from);
    sv_names_intern (self->actors, event->to);
  }
  sv_titles_catch_up (self->titles, &self->told, self->actors, add_title, &titles);
  if (event->contents.len + event->extras.len + event->label.len > SV_MAX_RECORD_SIZE / 2)
    append_titles_line (&titles);
  return titles.members;
}

SV_INLINES_CALLEES void
sv_record_writer_append (SvRecordWriter *self, GString *out, const SvEvent *event, SvEventId index,
                         SvEventId pair)
{
  g_autoptr (GString) titles = self->titles != NULL ? gather_titles (self, out, event) : NULL;

  g_string_append_c (out, '{');
  if (index != SV_NO_EVENT)
    append_number (out, "index", (gint64) index);
  /* A binary input can hold the one time that a record may not, since it has no negation. */
  if (event->clock != SV_CLOCK_NONE)
    append_number (out, "ts", MAX (event->ts, -G_MAXINT64));
  append_text (out, "kind", sv_text (sv_kind_get_name (event->kind)));
  append_number (out, "detail", event->detail);
  append_text (out, "from", event->from);
  append_text (out, "to", event->to);
  append_text (out, "label", event->label);
  append_text (out, "id", event->id);
  append_text (out, "parent", event->parent);
  append_text (out, "thread", event->thread);
  append_text (out, "cat", event->cat);
  append_text (out, "tag", event->tag);
  if (pair != SV_NO_EVENT)
    append_number (out, "pair", (gint64) pair);
  append_json (out, "contents", event->contents);
  append_extras (out, event->extras, index != SV_NO_EVENT);
  append_base64 (out, "sv_term", event->term);
  append_base64 (out, "sv_bytes", event->bytes);
  append_clock (self, out, event);
  append_origin (self, out, event);
  if (titles != NULL)
    append_titles (out, titles);
  close_record (out);
}
