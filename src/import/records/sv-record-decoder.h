/* Gives parsed records their meaning: events, greetings and goodbyes, each with its source and time. */
#pragma once

#include "sv-reader.h"
#include "sv-record.h"

#define SV_RECORDS_FORMAT "jsonl"

typedef struct _SvRecordDecoder SvRecordDecoder;

/* @format, which is static, is that of the input's own source. */
SvRecordDecoder *sv_record_decoder_new (const SvReaderContext *context, const char *format);
void sv_record_decoder_free (SvRecordDecoder *self);
/* Call when bytes come in: records with no ts on a live input get this moment. */
void sv_record_decoder_note_arrival (SvRecordDecoder *self);
/* Hands @record to the sink, or reports why not. Fails if the input as a whole is refused. */
gboolean sv_record_decoder_take (SvRecordDecoder *self, SvRecord *record, guint64 line, GError **error);
/* For a record that was made from another format, and can only be an event. @moment, unless it is NULL,
 * stands for its ts. Returns whether the sink kept it. */
gboolean sv_record_decoder_take_event (SvRecordDecoder *self, SvRecord *record, const SvMoment *moment,
                                       guint64 line);
/* Parses lines that each hold one event into @record, and hands them to the sink in runs, which costs less
 * than one by one. Counts them in *@line, and returns where it stopped, which may be @at. */
const char *sv_record_decoder_take_lines (SvRecordDecoder *self, SvRecord *record, const char *at,
                                          guint64 *line);
/* At the end of the input. */
void sv_record_decoder_finish (SvRecordDecoder *self);
/* Fails while the input still has to show its token. */
gboolean sv_record_decoder_check_admitted (SvRecordDecoder *self, GError **error);
/* Gives back the room that a large record took. */
void sv_record_decoder_trim (SvRecordDecoder *self);
