/* What statistics group events by: a field, or a path into the contents. */
#pragma once

#include "sv-snapshot.h"

#define SV_NO_KEY SV_NO_NAME

typedef enum {
  SV_STATS_BY_LABEL,
  SV_STATS_BY_ACTOR,  /* the callee of a call; the sender of a message */
  SV_STATS_BY_THREAD, /* or else the actor */
  SV_STATS_BY_CATEGORY,
  SV_STATS_BY_TAG,
  SV_STATS_BY_PAIR,
  SV_STATS_BY_PATH,
} SvKeyKind;

/* NULL for a path. */
const char *sv_key_kind_get_name (SvKeyKind kind);
SvKeyKind sv_key_kind_from_name (const char *name);

/* Numbers the values of a key, from 0, as it meets them. Once no more are added, any thread may read it. */
typedef struct _SvKeys SvKeys;

/* @name is "label", "actor", "thread", "category", "tag", "pair" or a field or path as in a filter, such as
 * "contents.user.id". Several of these with commas between them make one key, which an event has if it has
 * them all. */
gboolean sv_keys_check_name (const char *name, GError **error);
/* @name must have passed that check. Borrows @snapshot. */
SvKeys *sv_keys_new (const char *name, const SvSnapshot *snapshot);
void sv_keys_free (SvKeys *self);

/* The number of the value that @event has, or SV_NO_KEY. */
guint32 sv_keys_add (SvKeys *self, SvEventId event);
/* Lets go of what only adding needs. */
void sv_keys_close (SvKeys *self);
/* The number of the value that has the number @key in @other, which is of the same name. */
guint32 sv_keys_adopt (SvKeys *self, const SvKeys *other, guint32 key);
guint32 sv_keys_get_count (const SvKeys *self);
SvText sv_keys_get_text (const SvKeys *self, guint32 key);
/* How many keys it is made of, and the value of each. */
guint sv_keys_count_parts (const SvKeys *self);
SvText sv_keys_get_part (const SvKeys *self, guint32 key, guint part);
/* A filter for the events whose value is that of @event, which has one. NULL if none can be written. */
char *sv_keys_build_filter (const SvKeys *self, SvEventId event);
