/* An event's fields of varying size, as bytes: the same in the store and in a capture file, which freezes
 * the layout.
 *
 * A payload is a varint with a bit for each field that is present, then those fields: a varint for a
 * number, a varint length and the bytes for a text. */
#pragma once

#include "sv-event.h"

#define SV_MAX_VARINT_SIZE 10

/* The commonest come first, so that their bits fit one byte. */
static const gsize sv_payload_texts[] = {
  offsetof (SvEvent, contents), offsetof (SvEvent, id),    offsetof (SvEvent, thread),
  offsetof (SvEvent, tag),      offsetof (SvEvent, label), offsetof (SvEvent, parent),
  offsetof (SvEvent, extras),   offsetof (SvEvent, cat),   offsetof (SvEvent, from),
  offsetof (SvEvent, to),       offsetof (SvEvent, term),  offsetof (SvEvent, bytes),
};

enum {
  SV_PAYLOAD_HAS_SEQ = 1 << 0,
  SV_PAYLOAD_HAS_FIRST_TEXT = 1 << 1,
  SV_PAYLOAD_HAS_LABEL = SV_PAYLOAD_HAS_FIRST_TEXT << 4,
  SV_PAYLOAD_HAS_EXTRAS = SV_PAYLOAD_HAS_FIRST_TEXT << 6,
  SV_PAYLOAD_HAS_CAT = SV_PAYLOAD_HAS_FIRST_TEXT << 7,
  SV_PAYLOAD_HAS_ACTORS = SV_PAYLOAD_HAS_FIRST_TEXT * 3 << 8,
  SV_PAYLOAD_HAS_TERM = SV_PAYLOAD_HAS_FIRST_TEXT << 10,
  SV_PAYLOAD_HAS_ABSENT = SV_PAYLOAD_HAS_FIRST_TEXT << G_N_ELEMENTS (sv_payload_texts),
  SV_PAYLOAD_FIRST_FREE_BIT = SV_PAYLOAD_HAS_ABSENT << 1,
};

static inline char *
sv_varint_put (char *at, guint64 value)
{
  for (; G_UNLIKELY (value >= 0x80); value >>= 7)
    *at++ = (char) (value | 0x80);
  *at++ = (char) value;
  return at;
}

/* With no branch on the length, up to four bytes. It may write that many whatever the length. */
static inline char *
sv_varint_put_unpredictable (char *at, guint64 value)
{
  guint n_more;
  guint32 bytes;

  if (value >= 1 << 28)
    return sv_varint_put (at, value);
  n_more = (value >= 1 << 7) + (value >= 1 << 14) + (value >= 1 << 21);
  bytes = (guint32) ((value & 0x3FFF) | (value >> 14) << 16);
  bytes += bytes & 0x3F803F80;
  bytes = GUINT32_TO_LE (bytes | 0x808080U >> 8 * (3 - n_more));
  memcpy (at, &bytes, sizeof bytes);
  return at + n_more + 1;
}

/* For bytes that are known to be sound. */
static inline guint64
sv_varint_take (const char **cursor)
{
  guint64 value = 0;

  for (guint shift = 0;; shift += 7) {
    guchar byte = (guchar) (*cursor)[0];

    (*cursor)++;
    value |= (guint64) (byte & 0x7F) << shift;
    if (byte < 0x80)
      return value;
  }
}

/* Bit n stands for sv_payload_texts[n]. */
static inline guint
sv_payload_get_text_bits (guint64 fields)
{
  return (guint) (fields % SV_PAYLOAD_HAS_ABSENT / SV_PAYLOAD_HAS_FIRST_TEXT);
}

SV_ALWAYS_INLINE guint
sv_payload_measure_texts (const SvEvent *event, guint wanted, gsize *max_size)
{
  guint fields = 0;

#pragma GCC unroll 16
  for (guint i = 0; i < G_N_ELEMENTS (sv_payload_texts); i++) {
    SvText text = G_STRUCT_MEMBER (SvText, event, sv_payload_texts[i]);

    if ((wanted & SV_PAYLOAD_HAS_FIRST_TEXT << i) && text.data != NULL) {
      fields |= SV_PAYLOAD_HAS_FIRST_TEXT << i;
      *max_size += SV_MAX_VARINT_SIZE + text.len;
    }
  }
  return fields;
}

/* Returns the bits of the fields that @event has. */
SV_ALWAYS_INLINE guint
sv_payload_measure (const SvEvent *event, gsize *max_size)
{
  const guint usual = SV_PAYLOAD_HAS_FIRST_TEXT | SV_PAYLOAD_HAS_LABEL | SV_PAYLOAD_HAS_ACTORS;
  guint fields = event->seq != 0 ? SV_PAYLOAD_HAS_SEQ : 0;
  guintptr others = event->absent.last;

  *max_size = 4 * SV_MAX_VARINT_SIZE;
  fields |= sv_payload_measure_texts (event, usual, max_size);
#pragma GCC unroll 16
  for (guint i = 0; i < G_N_ELEMENTS (sv_payload_texts); i++)
    if (!(usual & SV_PAYLOAD_HAS_FIRST_TEXT << i))
      others |= (guintptr) G_STRUCT_MEMBER (SvText, event, sv_payload_texts[i]).data;
  if (others != 0)
    fields |= sv_payload_measure_texts (event, ~usual, max_size) |
              (event->absent.last != 0 ? SV_PAYLOAD_HAS_ABSENT : 0);
  return fields;
}

static inline char *
sv_payload_put (char *at, guint fields, const SvEvent *event)
{
  at = sv_varint_put (at, fields);
  if (fields & SV_PAYLOAD_HAS_SEQ)
    at = sv_varint_put (at, event->seq);
  /* Only contents, as most messages have. */
  if ((fields | SV_PAYLOAD_HAS_SEQ) == (SV_PAYLOAD_HAS_FIRST_TEXT | SV_PAYLOAD_HAS_SEQ))
    return mempcpy (sv_varint_put (at, event->contents.len), event->contents.data, event->contents.len);
  if (fields & SV_PAYLOAD_HAS_ABSENT)
    at = sv_varint_put (sv_varint_put (at, event->absent.first), event->absent.last);
  for (guint bits = sv_payload_get_text_bits (fields); bits != 0; bits &= bits - 1) {
    SvText text = G_STRUCT_MEMBER (SvText, event, sv_payload_texts[__builtin_ctz (bits)]);

    at = mempcpy (sv_varint_put (at, text.len), text.data, text.len);
  }
  return at;
}

/* For bytes that are known to be sound. @at is just after @fields. Leaves the other fields of @event alone.
 */
static inline void
sv_payload_take (const char *at, guint64 fields, SvEvent *event)
{
  if (fields & SV_PAYLOAD_HAS_SEQ)
    event->seq = sv_varint_take (&at);
  if (fields & SV_PAYLOAD_HAS_ABSENT) {
    event->absent.first = sv_varint_take (&at);
    event->absent.last = sv_varint_take (&at);
  }
  for (guint bits = sv_payload_get_text_bits (fields); bits != 0; bits &= bits - 1) {
    gsize len = sv_varint_take (&at);

    G_STRUCT_MEMBER (SvText, event, sv_payload_texts[__builtin_ctz (bits)]) = (SvText){ at, len };
    at += len;
  }
}
