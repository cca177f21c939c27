/* A value written in a filter. What it means depends on what it meets: soup is a name in a label, a
 * string in JSON and an atom in an Erlang term, so it is kept in each form that it can take. */
#pragma once

#include "sv-path-private.h"
#include "sv-term-pattern.h"

typedef struct {
  SvText text;         /* without quotes and escapes */
  SvText json;         /* a string, unless it is written as other JSON */
  SvTermPattern *term; /* NULL for brackets that are only JSON */
  gboolean is_number, is_bracketed;
  SvDecimal number;
  gint64 count; /* the number, if it is only digits and fits; else -1 */
} SvLiteral;

/* @written is a part of the scanned text. Clear @self even if this fails. */
gboolean sv_literal_init (SvLiteral *self, SvScan *scan, SvText written);
void sv_literal_clear (SvLiteral *self);

gboolean sv_value_equals (const SvValue *value, const SvLiteral *literal, GString *scratch);
/* FALSE if the two have no order, as a number and a word. Else @order is like the result of strcmp(). */
gboolean sv_value_compare (const SvValue *value, const SvLiteral *literal, GString *scratch, int *order);
/* In a text, any part of it. In contents, the whole or a value at any depth, where 1 is not 1.0. */
gboolean sv_value_contains (const SvValue *value, const SvLiteral *literal, GString *scratch);
