#include "sv-record-size.h"

#define REPLACEMENT_CHARACTER "\xEF\xBF\xBD"

static const char *
skip_member (const char *at, const char *opening, const char *value_bytes)
{
  if (strncmp (at, opening, strlen (opening)) != 0)
    return at;
  at += strlen (opening);
  at += strspn (at, value_bytes);
  return at + (*at == ',');
}

/* Whether it opens as sv_record_writer_append() opens every record. */
static gboolean
looks_saved (const char *record)
{
  const char *digits = "-0123456789";
  const char *kind = skip_member (skip_member (record + 1, "\"index\":", digits), "\"ts\":", digits);
  const char *detail = skip_member (kind, "\"kind\":", "\"abcdefghijklmnopqrstuvwxyz");
  const char *from = skip_member (detail, "\"detail\":", digits);

  return kind < detail && detail < from && strncmp (from, "\"from\":", strlen ("\"from\":")) == 0;
}

/* The fewest bytes that could have been saved as @json: an escape or a replaced byte counts as one. */
static gsize
measure_unsaved (SvText json)
{
  gsize size = 0;

  for (gsize i = 0; i < json.len; size++) {
    if (json.data[i] == '\\')
      i += json.data[i + 1] == 'u' ? 6 : 2;
    else if (json.len - i >= 3 && memcmp (json.data + i, REPLACEMENT_CHARACTER, 3) == 0)
      i += 3;
    else
      i++;
  }
  return size;
}

static gsize
measure_own_values (const SvRecord *record)
{
  static const SvKey keys[] = { SV_KEY_LABEL, SV_KEY_ID,  SV_KEY_PARENT,  SV_KEY_THREAD,
                                SV_KEY_CAT,   SV_KEY_TAG, SV_KEY_CONTENTS };
  gsize size = measure_unsaved (record->extras);

  for (guint i = 0; i < G_N_ELEMENTS (keys); i++)
    if (sv_record_has (record, keys[i]))
      size += measure_unsaved (record->values[keys[i]]);
  return size;
}

gboolean
sv_record_is_too_large (SvText text, const SvRecord *record)
{
  if (text.len <= SV_MAX_RECORD_SIZE)
    return FALSE;
  return text.len > SV_MAX_SAVED_RECORD_SIZE || !looks_saved (text.data) ||
         (record != NULL && measure_own_values (record) > SV_MAX_RECORD_SIZE);
}
