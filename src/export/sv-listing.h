/* Events as lines: for people, for spreadsheets and for scripts. Names are those on the lanes. */
#pragma once

#include "sv-output.h"
#include "sv-record-writer.h"
#include "sv-time-axis.h"

typedef enum {
  SV_LISTING_TEXT,
  SV_LISTING_JSONL,
  SV_LISTING_CSV,
} SvListingFormat;

/* Set the first two members and leave the rest zero. */
typedef struct {
  SvListingFormat format;
  gboolean has_folds; /* adds their columns to CSV */
  SvTimeAxis axis;

  SvRecordWriter writer;
  SvEventId previous;
} SvListing;

/* One cell of CSV, with no comma, that a spreadsheet shows as it is. */
void sv_listing_append_cell (GString *out, SvText text, gboolean is_number);

void sv_listing_append_header (const SvListing *self, GString *out);
void sv_listing_append_row (SvListing *self, GString *out, const SvRows *rows, const SvRow *row);
/* The rows from @first_row on, as the axis shows them. Many are written on every core. */
gboolean sv_listing_write_rows (SvListing *self, SvOutput *output, const SvRows *rows, guint64 first_row,
                                GError **error);
