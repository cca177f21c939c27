/* seqview's own records: one a line on a socket, and laid out in any way in a file or a pipe. */
#include "sv-record-reader.h"

#include "sv-json-stream.h"
#include "sv-record-decoder.h"
#include "sv-record-size.h"

G_STATIC_ASSERT (SV_RECORD_PADDING <= SV_CURSOR_PADDING);

struct _SvReader {
  const SvReaderContext *context;
  SvJsonStream *stream;
  SvRecordDecoder *decoder;
  SvRecord record;
  GError *refusal; /* of the input as a whole */
};

static void
parse_record (gpointer data, SvCursor *cursor)
{
  cursor->at = sv_record_parse (&((SvReader *) data)->record, &cursor->scan, cursor->at);
}

static void
take_record (gpointer data, guint64 line)
{
  SvReader *self = data;

  if (!sv_record_decoder_take (self->decoder, &self->record, line, &self->refusal))
    sv_json_stream_stop (self->stream);
}

static const char *
take_lines (gpointer data, const char *at, guint64 *line)
{
  SvReader *self = data;

  return sv_record_decoder_take_lines (self->decoder, &self->record, at, line);
}

static gboolean
is_too_large (gpointer data, SvText text, gboolean is_parsed)
{
  return sv_record_is_too_large (text, is_parsed ? &((SvReader *) data)->record : NULL);
}

static gboolean
is_admitted (gpointer data)
{
  SvReader *self = data;

  return sv_record_decoder_check_admitted (self->decoder, &self->refusal);
}

static SvSniff
records_sniff (const char *head, gsize len, gboolean is_all)
{
  return SV_SNIFF_YES;
}

static SvReader *
records_create (const SvReaderContext *context)
{
  static const SvJsonRule root = { .parse = parse_record, .take = take_record };
  SvJsonStreamOptions options = { .is_one_a_line = context->transport == SV_TRANSPORT_SOCKET,
                                  .take_lines = take_lines,
                                  .is_too_large = is_too_large,
                                  .may_go_on = is_admitted };
  SvReader *self = g_new (SvReader, 1);

  *self = (SvReader){ context, sv_json_stream_new (context, &root, options, self),
                      sv_record_decoder_new (context, SV_RECORDS_FORMAT) };
  sv_record_init (&self->record);
  return self;
}

static void
records_free (SvReader *self)
{
  sv_json_stream_free (self->stream);
  sv_record_decoder_free (self->decoder);
  sv_record_clear (&self->record);
  g_free (self);
}

static gboolean
pass_on_refusal (SvReader *self, GError **error)
{
  if (self->refusal == NULL)
    return TRUE;
  g_propagate_error (error, g_steal_pointer (&self->refusal));
  return FALSE;
}

static gboolean
records_feed (SvReader *self, const char *bytes, gsize len, GError **error)
{
  sv_record_decoder_note_arrival (self->decoder);
  sv_json_stream_feed (self->stream, bytes, len);
  /* A thousand quiet connections must not each hold on to the room for one large record. */
  if (self->context->transport == SV_TRANSPORT_SOCKET && sv_json_stream_trim (self->stream)) {
    sv_record_clear (&self->record);
    sv_record_init (&self->record);
    sv_record_decoder_trim (self->decoder);
  }
  return pass_on_refusal (self, error);
}

static gboolean
records_finish (SvReader *self, GError **error)
{
  sv_json_stream_finish (self->stream);
  sv_record_decoder_finish (self->decoder);
  return pass_on_refusal (self, error);
}

static gsize
records_count_held (const SvReader *self)
{
  return sv_json_stream_count_held (self->stream);
}

const SvFormat sv_format_records = {
  SV_RECORDS_FORMAT, records_sniff, records_create,       records_feed,
  records_finish,    records_free,  .checks_token = TRUE, .count_held = records_count_held,
};
