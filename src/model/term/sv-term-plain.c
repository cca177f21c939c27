#include "sv-term-plain.h"

#include <stdbool.h>

/* Too short to be too deep. */
#define MAX_TERM_SIZE ((gsize) 2 * SV_TERM_MAX_DEPTH)
/* Room is made once. The most comes of [] as a key: one byte gives "[] => ". */
#define MAX_GROWTH 8

/* Kept in registers, as every function that takes one is inlined. */
typedef struct {
  const guchar *at, *end;
  char *to;
} Cursor;

/* A tuple, a list or a map that is being printed. */
typedef struct {
  guint32 left;
  guchar tag;
} Level;

gboolean
sv_term_is_reserved_word (SvText name)
{
  /* By first letter. Each row ends in an empty word. */
  static const char words[26][8][8] = {
    ['a' - 'a'] = { "after", "and", "andalso" },
    ['b' - 'a'] = { "band", "begin", "bnot", "bor", "bsl", "bsr", "bxor" },
    ['c' - 'a'] = { "case", "catch", "cond" },
    ['d' - 'a'] = { "div" },
    ['e' - 'a'] = { "else", "end" },
    ['f' - 'a'] = { "fun" },
    ['i' - 'a'] = { "if" },
    ['l' - 'a'] = { "let" },
    ['m' - 'a'] = { "maybe" },
    ['n' - 'a'] = { "not" },
    ['o' - 'a'] = { "of", "or", "orelse" },
    ['r' - 'a'] = { "receive", "rem" },
    ['t' - 'a'] = { "try" },
    ['w' - 'a'] = { "when" },
    ['x' - 'a'] = { "xor" },
  };
  guint letter = name.len > 0 ? (guint) name.data[0] - 'a' : G_MAXUINT;

  if (name.len >= sizeof words[0][0] || letter >= G_N_ELEMENTS (words))
    return FALSE;
  for (const char (*word)[8] = words[letter]; (*word)[0] != '\0'; word++)
    if ((*word)[name.len - 1] == name.data[name.len - 1] && (*word)[name.len] == '\0' &&
        memcmp (*word, name.data, name.len) == 0)
      return TRUE;
  return FALSE;
}

SV_ALWAYS_INLINE void
put (Cursor *self, const char *text)
{
  self->to = (char *) memcpy (self->to, text, strlen (text)) + strlen (text);
}

SV_ALWAYS_INLINE void
put_number (Cursor *self, guint32 value)
{
  char *at = self->to + 1;

  for (guint64 power = 10; power <= value; power *= 10)
    at++;
  self->to = at;
  do
    *--at = (char) ('0' + value % 10);
  while ((value /= 10) != 0);
}

/* Copies @len bytes after a head of @head_size, if there are any and all are @allowed. */
SV_ALWAYS_INLINE gboolean
put_run (Cursor *self, gsize head_size, gsize len, const bool allowed[256])
{
  const guchar *run = self->at + head_size;

  if (len == 0 || len > (gsize) (self->end - run))
    return FALSE;
  for (gsize i = 0; i < len; i++) {
    guchar c = run[i];

    if (!allowed[c])
      return FALSE;
    self->to[i] = (char) c;
  }
  self->at = run + len;
  self->to += len;
  return TRUE;
}

/* Rules out nearly every name by its length and its first letter, which is in lower case. */
SV_ALWAYS_INLINE gboolean
may_be_reserved (SvText name)
{
#define LETTER(c) (1U << ((c) - 'a'))
  static const guint32 by_length[] = {
    [2] = LETTER ('i') | LETTER ('o'),
    [3] = LETTER ('a') | LETTER ('b') | LETTER ('d') | LETTER ('e') | LETTER ('f') | LETTER ('l') |
          LETTER ('n') | LETTER ('r') | LETTER ('t') | LETTER ('x'),
    [4] = LETTER ('b') | LETTER ('c') | LETTER ('e') | LETTER ('w'),
    [5] = LETTER ('a') | LETTER ('b') | LETTER ('c') | LETTER ('m'),
    [6] = LETTER ('o'),
    [7] = LETTER ('a') | LETTER ('r'),
  };

  return name.len < G_N_ELEMENTS (by_length) && (by_length[name.len] & LETTER (name.data[0])) != 0;
}

SV_ALWAYS_INLINE gboolean
put_atom (Cursor *self, gsize head_size, gsize len)
{
  static const bool in_name[256] = {
    ['a' ... 'z'] = true, ['A' ... 'Z'] = true, ['0' ... '9'] = true, ['_'] = true, ['@'] = true
  };
  SvText name = { (const char *) self->at + head_size, len };

  return put_run (self, head_size, len, in_name) && name.data[0] >= 'a' &&
         !(may_be_reserved (name) && sv_term_is_reserved_word (name));
}

SV_ALWAYS_INLINE gboolean
put_string (Cursor *self, gsize head_size, gsize len, gboolean as_json)
{
  static const bool in_string[256] = { [' ' ... '!'] = true, ['#' ... '['] = true, [']' ... '~'] = true };

  as_json ? put (self, "\\\"") : put (self, "\"");
  if (!put_run (self, head_size, len, in_string))
    return FALSE;
  as_json ? put (self, "\\\"") : put (self, "\"");
  return TRUE;
}

SV_ALWAYS_INLINE gboolean
put_identifier (Cursor *self)
{
  SvTermIdentity identity;
  SvTermHead head;

  if (!sv_term_read_head (sv_text_between ((const char *) self->at, (const char *) self->end), &head))
    return FALSE;
  identity = sv_term_head_get_identity (&head);
  head.type == SV_TERM_PID ? put (self, "<0") : put (self, "#Ref<0");
  for (guint32 i = 0; i < identity.n_words; i++) {
    put (self, ".");
    put_number (self, identity.words[head.type == SV_TERM_PID ? i : identity.n_words - 1 - i]);
  }
  put (self, ">");
  self->at = (const guchar *) head.next;
  return TRUE;
}

/* For the terms whose tag is followed by four bytes or more. */
SV_ALWAYS_INLINE gboolean
put_long_head (Cursor *self, Level *opened, gboolean as_json)
{
  const guchar *at = self->at;
  guint32 number = sv_term_read_number ((const char *) at + 1, 4);

  if (at[0] == SV_TAG_INTEGER) {
    if ((gint32) number < 0)
      put (self, "-");
    put_number (self, (gint32) number < 0 ? -number : number);
  } else if (at[0] == SV_TAG_BINARY) {
    put (self, "<<");
    if (!put_string (self, 5, number, as_json))
      return FALSE;
    put (self, ">>");
    return TRUE;
  } else if (at[0] == SV_TAG_LIST) {
    /* One that starts with a small number may be a string. */
    if (number == 0 || self->end - at < 7 || at[5] == SV_TAG_BYTE || at[5] == SV_TAG_INTEGER)
      return FALSE;
    put (self, "[");
    *opened = (Level){ number, SV_TAG_LIST };
  } else if (at[0] == SV_TAG_MAP && number <= MAX_TERM_SIZE) {
    number > 0 ? put (self, "#{") : put (self, "#{}");
    *opened = (Level){ number * 2, SV_TAG_MAP };
  } else {
    return (at[0] == SV_TAG_PID || at[0] == SV_TAG_REFERENCE) && put_identifier (self);
  }
  self->at += 5;
  return TRUE;
}

/* Prints a whole term, or only its opening bracket, and then sets @opened. */
SV_ALWAYS_INLINE gboolean
put_head (Cursor *self, Level *opened, gboolean as_json)
{
  const guchar *at = self->at;
  gsize left = self->end - at;

  if (left >= 3 && at[0] == SV_TAG_LATIN1_ATOM)
    return put_atom (self, 3, at[1] << 8 | at[2]);
  if (left >= 2 && at[0] == SV_TAG_SMALL_ATOM)
    return put_atom (self, 2, at[1]);
  if (left >= 2 && at[0] == SV_TAG_SMALL_TUPLE) {
    *opened = (Level){ at[1], SV_TAG_SMALL_TUPLE };
    opened->left > 0 ? put (self, "{") : put (self, "{}");
    self->at += 2;
  } else if (left >= 2 && at[0] == SV_TAG_BYTE) {
    put_number (self, at[1]);
    self->at += 2;
  } else if (left >= 1 && at[0] == SV_TAG_NIL) {
    put (self, "[]");
    self->at++;
  } else if (left >= 3 && at[0] == SV_TAG_STRING) {
    return put_string (self, 3, at[1] << 8 | at[2], as_json);
  } else {
    return left >= 5 && put_long_head (self, opened, as_json);
  }
  return TRUE;
}

SV_ALWAYS_INLINE gboolean
put_term (Cursor *self, gboolean as_json)
{
  Level outer[SV_TERM_MAX_DEPTH], level = { 1 };
  gsize depth = 0;

  for (;;) {
    Level opened = { 0 };

    if (!put_head (self, &opened, as_json))
      return FALSE;
    if (opened.left > 0) {
      outer[depth++] = level;
      level = opened;
      continue;
    }
    for (; --level.left == 0; level = outer[--depth]) {
      if (depth == 0)
        return self->at == self->end;
      if (level.tag == SV_TAG_LIST && (self->at == self->end || *self->at++ != SV_TAG_NIL))
        return FALSE;
      level.tag == SV_TAG_LIST ? put (self, "]") : put (self, "}");
    }
    level.tag == SV_TAG_MAP &&level.left % 2 == 1 ? put (self, " => ") : put (self, ",");
  }
}

gboolean
sv_term_print_plain (GString *out, SvText term, gsize max_bytes, gboolean as_json)
{
  gsize start = out->len;
  gboolean is_plain;
  Cursor cursor;

  if (term.len == 0 || term.len > MAX_TERM_SIZE)
    return FALSE;
  if (out->allocated_len <= start + MAX_GROWTH * term.len)
    g_string_set_size (out, start + MAX_GROWTH * term.len);
  cursor = (Cursor){ (const guchar *) term.data, (const guchar *) term.data + term.len, out->str + start };
  is_plain = put_term (&cursor, as_json) && (gsize) (cursor.to - out->str) - start < max_bytes;
  out->len = is_plain ? (gsize) (cursor.to - out->str) : start;
  out->str[out->len] = '\0';
  return is_plain;
}
