/* Shared by the parts that map a capture file, and by the writer, which maps its own to index it. */
#pragma once

#include "sv-capture-writer.h"
#include "sv-capture.h"
#include "sv-file-image.h"

/* Beyond this, a block's distances might not fit. */
#define SV_MAX_INDEXED_EVENTS G_MAXINT32

struct _SvCapture {
  SvTable *table; /* its owner */
  SvFileImage *image;
  const char *bytes; /* the image's */
  guint64 size;
  gboolean is_finished;
  gboolean is_own; /* this process has just written it */
  GArray *chunks;  /* SvSavedChunk */
  GArray *sources; /* SvSourceSummary */
  GString *notes;
  SvText marks;         /* the body of that frame, if there is one */
  SvIndex *index;       /* may be NULL */
  SvText one_row_calls; /* the body of that frame, if there is one */
  gpointer zeros;       /* stands in for any column that was left out */
  /* For columns that were made anew. Either may be NULL. */
  char *page_folder;
  SvPager *pager;

  GRecMutex lock; /* for loading and for reporting */
  SvDamageFunc on_damage;
  gpointer damage_data;
  _Atomic gboolean has_changed; /* and that is reported */
};

/* NULL unless @fd can be mapped, and holds just what was written to it. */
SvSnapshot *sv_capture_open_own (int fd, guint64 size, guint64 n_events);
SvChunk *sv_capture_load_chunk (SvCapture *self, guint64 index);
/* For a file with an index. It leaves a damaged chunk alone and unreported, so many threads can load at once.
 */
gboolean sv_capture_load_sound_chunk (SvCapture *self, guint64 index);
void sv_capture_free_chunk (SvChunk *chunk);
void sv_capture_report (SvCapture *self, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* Call before reading any of the bytes. FALSE, with a report, if another program has changed them. */
gboolean sv_capture_fetch (const SvCapture *self, guint64 offset, guint64 len);
/* Whether a sound header is at @offset, with all of its body inside the file. */
gboolean sv_capture_read_header (const SvCapture *self, guint64 offset, SvFrame *frame);
/* The body of the frame at @offset; NULL unless it is sound and of @type. */
const char *sv_capture_read_frame (const SvCapture *self, guint64 offset, SvFrameType type, SvFrame *frame);

/* @blocks and @actors lie in the file. */
SvIndex *sv_index_new (SvCapture *capture, const SvBlockSummary *blocks, const SvActorSummary *actors);
void sv_index_free (SvIndex *self);
/* Appends links, order, the index and the end to the file of @snapshot. Returns FALSE with errno set. */
gboolean sv_index_write (SvSnapshot *snapshot, int fd, const SvCaptureEnding *ending);

static inline guint64
sv_frame_get_span (const SvFrame *frame)
{
  return sizeof (SvFrame) + sv_frame_pad (frame->size);
}
