#include "sv-debris.h"

void
sv_debris_begin (SvDebris *self, guint64 indent)
{
  *self = (SvDebris){ .n_open = 1, .indent = indent };
}

const char *
sv_debris_skip (SvDebris *self, const char *at, const char *end)
{
  for (; at < end && *at != '\n' && self->n_open > 0; at++) {
    if (self->is_escaped)
      self->is_escaped = FALSE;
    else if (*at == '"')
      self->is_in_string = !self->is_in_string;
    else if (self->is_in_string)
      self->is_escaped = *at == '\\';
    else if (*at == '{' || *at == '[')
      self->n_open++;
    else if (*at == '}' || *at == ']')
      self->n_open--;
  }
  return at;
}

gboolean
sv_debris_claims_line (SvDebris *self, char first, guint64 indent)
{
  if (self->member_indent == 0) {
    /* A brace here is more likely the next record after one that was cut short, and must not be lost. */
    gboolean is_member = first == '"' || (indent > self->indent && first != '{' && first != '[');

    if (!is_member) {
      self->n_open = 0;
      return FALSE;
    }
    self->member_indent = indent;
  }
  return first == '"' || (self->member_indent > self->indent && indent >= self->member_indent);
}

gboolean
sv_debris_claims_token (SvDebris *self, char token)
{
  if (token == '}' || (token == ']' && self->n_open > 1)) {
    self->n_open--;
    return TRUE;
  }
  if (token == '{' || token == '[' || token == ']')
    self->n_open = 0;
  return FALSE;
}
