#include "sv-json-skip.h"

#include "sv-json-scan.h"

static gboolean
has_ended (const SvJsonSkip *self, char next)
{
  if (self->n_objects + self->n_arrays > 0 || self->is_in_string)
    return FALSE;
  return next == ',' || next == '}' || next == ']' || self->previous == '}' || self->previous == ']';
}

gboolean
sv_json_skip_byte (SvJsonSkip *self, char c)
{
  if (has_ended (self, c))
    return FALSE;
  /* No string goes on past its line, so a stray quote spoils no more than that. */
  if (c == '\n')
    self->is_in_string = self->is_escaped = FALSE;
  else if (self->is_escaped)
    self->is_escaped = FALSE;
  else if (c == '"')
    self->is_in_string = !self->is_in_string;
  else if (self->is_in_string)
    self->is_escaped = c == '\\';
  else if (c == '{' || c == '}')
    self->n_objects += c == '{' ? 1 : -(self->n_objects > 0);
  else if (c == '[' || c == ']')
    self->n_arrays += c == '[' ? 1 : -(self->n_arrays > 0);
  if (!sv_json_is_space (c))
    self->previous = c;
  return TRUE;
}
