#include "reading.h"

#include "sv-record-writer.h"

#include <gio/gio.h>

#define BLOCK_SIZE 8192

static SvTaken
keep_event (SvSink *sink, const SvEvent *events, guint count)
{
  trace_add (((Reading *) sink)->trace, events);
  return sv_taken_one (NULL);
}

Reading *
reading_new (SvTransport transport)
{
  Reading *self = g_new (Reading, 1);

  *self =
      (Reading){ { keep_event }, .trace = trace_new (), .block = g_malloc0 (BLOCK_SIZE + SV_READ_PADDING) };
  self->context = (SvReaderContext){ .name = "input",
                                     .source_name = "input",
                                     .transport = transport,
                                     .sources = self->trace->sources,
                                     .diagnostics = sv_diagnostics_new (),
                                     .sink = &self->sink,
                                     .padded_block = { self->block, BLOCK_SIZE } };
  self->importer = sv_importer_new (&self->context);
  return self;
}

void
reading_free (Reading *self)
{
  sv_importer_free (self->importer);
  sv_diagnostics_free (self->context.diagnostics);
  trace_free (self->trace);
  g_clear_error (&self->error);
  g_free (self->block);
  g_free (self);
}

void
reading_feed (Reading *self, const char *bytes, gsize len)
{
  /* Some pieces can be scanned in place. For the others, a copy of the exact size lets the sanitizer see a
   * read past the piece, or after it is gone. */
  gboolean is_padded = len % 2 == 0 && len <= BLOCK_SIZE;
  g_autofree char *copy = is_padded ? NULL : g_malloc (len);
  char *piece = memcpy (is_padded ? self->block + BLOCK_SIZE - len : copy, bytes, len);

  if (self->error == NULL)
    sv_importer_feed (self->importer, piece, len, &self->error);
  memset (piece, '?', len);
}

void
reading_finish (Reading *self)
{
  if (self->error == NULL)
    sv_importer_finish (self->importer, &self->error);
}

Reading *
read_bytes (SvTransport transport, const GString *bytes, guint max_piece)
{
  Reading *self = reading_new (transport);

  for (gsize at = 0, len; at < bytes->len; at += len) {
    len = max_piece == 0 ? bytes->len : 1 + random_below (max_piece);
    reading_feed (self, bytes->str + at, MIN (len, bytes->len - at));
  }
  reading_finish (self);
  return self;
}

Reading *
read_file (const char *text)
{
  g_autoptr (GString) bytes = g_string_new (text);
  g_autoptr (Reading) bytewise = read_bytes (SV_TRANSPORT_FILE, bytes, 1);
  Reading *whole = read_bytes (SV_TRANSPORT_FILE, bytes, 0);

  assert_same_reading (whole, bytewise);
  return whole;
}

static char *
describe_reports (const Reading *self, gboolean in_full)
{
  g_autoptr (GPtrArray) list = sv_diagnostics_list (self->context.diagnostics);
  GString *out = g_string_new (NULL);

  for (guint i = 0; i < list->len; i++) {
    const SvDiagnostic *diagnostic = list->pdata[i];

    for (guint j = 0; j < diagnostic->places->len; j++) {
      const SvDiagnosticPlace *place = diagnostic->places->pdata[j];

      g_string_append_printf (out, "%s:%u ", diagnostic->info->name, (guint) place->line);
      if (in_full)
        g_string_append_printf (out, "of %u: %s\n", (guint) diagnostic->count, place->message);
    }
  }
  if (self->error != NULL)
    g_string_append (out, in_full ? self->error->message : "error");
  return g_strchomp (g_string_free (out, FALSE));
}

void
assert_reading (const Reading *self, const char *actors, const char *reports)
{
  g_autoptr (GString) found_actors = g_string_new (NULL);
  g_autofree char *found_reports = describe_reports (self, FALSE);

  for (SvEventId id = 1; id <= self->trace->events->len; id++)
    g_string_append_printf (found_actors, "%s ", trace_get (self->trace, id)->from.data);
  g_assert_cmpstr (g_strchomp (found_actors->str), ==, actors);
  g_assert_cmpstr (found_reports, ==, reports);
}

void
assert_message_has (const Reading *self, const char *part)
{
  g_autofree char *reports = describe_reports (self, TRUE);

  if (strstr (reports, part) == NULL)
    g_error ("\"%s\" is not in: %s", part, reports);
}

void
assert_same_reading (const Reading *a, const Reading *b)
{
  g_autofree char *a_reports = describe_reports (a, TRUE), *b_reports = describe_reports (b, TRUE);

  g_assert_cmpstr (a_reports, ==, b_reports);
  g_assert_cmpuint (a->trace->events->len, ==, b->trace->events->len);
  for (SvEventId id = 1; id <= a->trace->events->len; id++) {
    SvEvent event = *trace_get (a->trace, id);

    if (event.clock == SV_CLOCK_ARRIVAL)
      event.ts = trace_get (b->trace, id)->ts;
    assert_same_event (&event, trace_get (b->trace, id));
  }
}

GString *
write_records (const Trace *trace)
{
  SvRecordWriter writer = { .name_files = TRUE };
  GString *out = g_string_new (NULL);

  for (SvEventId id = 1; id <= trace->events->len; id++)
    sv_record_writer_append (&writer, out, trace_get (trace, id), id, id - 1);
  return out;
}

GString *
to_gzip (const GString *bytes)
{
  g_autoptr (GZlibCompressor) compressor = g_zlib_compressor_new (G_ZLIB_COMPRESSOR_FORMAT_GZIP, -1);
  GString *out = g_string_sized_new (2 * bytes->len + 64);
  gsize n_read;

  g_assert_cmpint (g_converter_convert (G_CONVERTER (compressor), bytes->str, bytes->len, out->str,
                                        out->allocated_len, G_CONVERTER_INPUT_AT_END, &n_read, &out->len,
                                        NULL),
                   ==, G_CONVERTER_FINISHED);
  return out;
}

GString *
to_charset (const char *text, const char *charset)
{
  gsize len;
  g_autofree char *bytes = g_convert (text, -1, charset, "UTF-8", NULL, &len, NULL);

  g_assert_nonnull (bytes);
  return g_string_new_len (bytes, (gssize) len);
}
