#include "sv-importer.h"

#include "sv-error.h"
#include "sv-utf16.h"

#define ZLIB_CONST
#include <zlib.h>

#define GZIP_MAGIC "\x1f\x8b\x08"
#define GZIP_WINDOW_BITS (16 + MAX_WBITS)
#define INFLATED_BLOCK_SIZE (256 * 1024)

/* Bytes pass the stages in this order. Each gathers a head, decides what it is, and then streams. */
typedef enum {
  STAGE_COMPRESSION,
  STAGE_ENCODING,
  STAGE_FORMAT,
  N_STAGES
} Stage;

struct _SvImporter {
  const SvReaderContext *context;
  GString *heads[N_STAGES]; /* NULL once the stage has decided */

  z_stream *gzip;
  gboolean is_inside_gzip_member;
  gboolean is_utf16;
  SvUtf16 utf16;
  const SvFormat *format;
  SvReader *reader;
  guint64 n_since_progress;
};

static gboolean feed_stage (SvImporter *self, Stage stage, const char *bytes, gsize len, GError **error);
static gboolean decide (SvImporter *self, Stage stage, GError **error);

SvImporter *
sv_importer_new (const SvReaderContext *context)
{
  SvImporter *self = g_new0 (SvImporter, 1);

  self->context = context;
  /* Nothing is inflated for a stranger. On a socket, garbage that happens to look like UTF-16 must not spoil
   * the lines after it. */
  if (context->token == NULL)
    self->heads[STAGE_COMPRESSION] = g_string_new (NULL);
  if (context->transport != SV_TRANSPORT_SOCKET)
    self->heads[STAGE_ENCODING] = g_string_new (NULL);
  self->heads[STAGE_FORMAT] = g_string_new (NULL);
  return self;
}

void
sv_importer_free (SvImporter *self)
{
  for (Stage stage = 0; stage < N_STAGES; stage++)
    if (self->heads[stage] != NULL)
      g_string_free (self->heads[stage], TRUE);
  if (self->gzip != NULL)
    inflateEnd (self->gzip);
  if (self->reader != NULL)
    self->format->free (self->reader);
  g_free (self->gzip);
  g_free (self);
}

/* Lets the stages from @first on use up what they hold back. */
static gboolean
finish_stages (SvImporter *self, Stage first, GError **error)
{
  for (Stage stage = first; stage < N_STAGES; stage++)
    if (self->heads[stage] != NULL && self->heads[stage]->len > 0 && !decide (self, stage, error))
      return FALSE;
  return self->reader == NULL || self->format->finish (self->reader, error);
}

/* zlib itself, because GZlibDecompressor withholds the bytes that it inflated just before any damage. */
static gboolean
inflate_and_feed (SvImporter *self, const char *bytes, gsize len, GError **error)
{
  g_autofree char *block = g_malloc (INFLATED_BLOCK_SIZE);
  z_stream *gzip = self->gzip;

  gzip->next_in = (const Bytef *) bytes;
  gzip->avail_in = (uInt) len;
  do {
    int status;

    /* Tapes and block devices pad with zeros, which gzip itself allows. */
    for (; !self->is_inside_gzip_member && gzip->avail_in > 0 && *gzip->next_in == 0; gzip->avail_in--)
      gzip->next_in++;
    gzip->next_out = (Bytef *) block;
    gzip->avail_out = INFLATED_BLOCK_SIZE;
    self->is_inside_gzip_member |= gzip->avail_in > 0;
    status = inflate (gzip, Z_NO_FLUSH);
    if (!feed_stage (self, STAGE_ENCODING, block, INFLATED_BLOCK_SIZE - gzip->avail_out, error))
      return FALSE;
    if (status == Z_STREAM_END) {
      self->is_inside_gzip_member = FALSE;
      inflateReset (gzip);
    } else if (status != Z_OK && status != Z_BUF_ERROR) {
      return finish_stages (self, STAGE_ENCODING, error) &&
             sv_fail (error, SV_ERROR_FAILED, "the gzip data is damaged (%s)",
                      gzip->msg != NULL ? gzip->msg : zError (status));
    }
  } while (gzip->avail_in > 0 || gzip->avail_out == 0);
  return TRUE;
}

static gboolean
pass_on (SvImporter *self, Stage stage, const char *bytes, gsize len, GError **error)
{
  if (stage == STAGE_FORMAT) {
    self->n_since_progress += len;
    return self->format->feed (self->reader, bytes, len, error);
  }
  if (stage == STAGE_COMPRESSION && self->gzip != NULL)
    return inflate_and_feed (self, bytes, len, error);
  if (stage == STAGE_ENCODING && self->is_utf16) {
    g_autoptr (GString) utf8 = g_string_sized_new (len);

    sv_utf16_convert (&self->utf16, bytes, len, utf8);
    return feed_stage (self, STAGE_FORMAT, utf8->str, utf8->len, error);
  }
  return feed_stage (self, stage + 1, bytes, len, error);
}

static gboolean
decide (SvImporter *self, Stage stage, GError **error)
{
  g_autoptr (GString) head = g_steal_pointer (&self->heads[stage]);

  if (stage == STAGE_COMPRESSION && g_str_has_prefix (head->str, GZIP_MAGIC)) {
    self->gzip = g_new0 (z_stream, 1);
    if (inflateInit2 (self->gzip, GZIP_WINDOW_BITS) != Z_OK)
      return sv_fail (error, SV_ERROR_FAILED, "no memory to undo gzip");
  } else if (stage == STAGE_ENCODING) {
    self->is_utf16 = sv_utf16_detect (&self->utf16, head->str, head->len);
  } else if (stage == STAGE_FORMAT) {
    if (self->format == NULL)
      self->format = sv_format_detect (head->str, head->len, TRUE, self->context->token != NULL);
    self->reader = self->format->create (self->context);
  }
  return pass_on (self, stage, head->str, head->len, error);
}

static gboolean
feed_stage (SvImporter *self, Stage stage, const char *bytes, gsize len, GError **error)
{
  GString *head = self->heads[stage];
  gboolean has_enough;

  if (len == 0)
    return TRUE;
  if (head == NULL)
    return pass_on (self, stage, bytes, len, error);

  g_string_append_len (head, bytes, (gssize) len);
  if (stage == STAGE_FORMAT)
    self->format = sv_format_detect (head->str, head->len, FALSE, self->context->token != NULL);
  has_enough = stage == STAGE_FORMAT
                   ? self->format != NULL
                   : head->len >= (stage == STAGE_ENCODING ? SV_UTF16_HEAD_SIZE : strlen (GZIP_MAGIC));
  return !has_enough || decide (self, stage, error);
}

gboolean
sv_importer_feed (SvImporter *self, const char *bytes, gsize len, GError **error)
{
  return feed_stage (self, STAGE_COMPRESSION, bytes, len, error);
}

void
sv_importer_pause (SvImporter *self)
{
  guint64 n_waiting = self->n_since_progress;

  if (self->reader != NULL && self->format->pause != NULL)
    self->format->pause (self->reader);
  /* Events that were only held back say nothing of the record after them. */
  self->n_since_progress = n_waiting;
}

gsize
sv_importer_count_held (const SvImporter *self)
{
  if (self->reader != NULL && self->format->count_held != NULL)
    return self->format->count_held (self->reader);
  return MIN (self->n_since_progress, SV_MAX_RECORD_SIZE);
}

void
sv_importer_note_progress (SvImporter *self)
{
  self->n_since_progress = 0;
}

gboolean
sv_importer_finish (SvImporter *self, GError **error)
{
  if (!finish_stages (self, STAGE_COMPRESSION, error))
    return FALSE;
  return !self->is_inside_gzip_member || sv_fail (error, SV_ERROR_FAILED, "the gzip data is cut short");
}

char *
sv_importer_describe_format (const SvImporter *self)
{
  if (self->format == NULL)
    return NULL;
  return g_strconcat (self->format->name, self->is_utf16 ? ", UTF-16" : "",
                      self->gzip != NULL ? ", gzip" : "", NULL);
}
