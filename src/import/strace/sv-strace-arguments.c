#include "sv-strace-arguments.h"

#include <arpa/inet.h>

#define MAX_NUMBER_DIGITS 18

static const char *
skip_string (const char *at, const char *end)
{
  for (at++; at < end && *at != '"'; at++)
    at += *at == '\\' && at + 1 < end;
  return at < end ? at + 1 : end;
}

/* In a path, strace escapes angle brackets but not square ones. Elsewhere square ones enclose "->". */
static const char *
skip_note (const char *at, const char *end)
{
  gboolean is_path = at[1] == '/';
  guint n_angles = 0, n_squares = 0;

  for (; at < end; at++) {
    if (*at == '"' && n_squares > 0)
      at = skip_string (at, end) - 1;
    else if (*at == '[' && !is_path)
      n_squares++;
    else if (*at == ']' && n_squares > 0)
      n_squares--;
    else if (*at == '<' && n_squares == 0)
      n_angles++;
    else if (*at == '>' && n_squares == 0 && --n_angles == 0)
      return at + 1;
  }
  return end;
}

const char *
sv_strace_skip (const char *start, const char *at, const char *end)
{
  if (*at == '"')
    return skip_string (at, end);
  /* "1<<3" is a shift. */
  if (*at == '<' && at > start && g_ascii_isalnum (at[-1]) && at + 1 < end && at[1] != '<')
    return skip_note (at, end);
  return at + 1;
}

SvText
sv_strace_find (SvText arguments, const char *word)
{
  const char *end = arguments.len > 0 ? arguments.data + arguments.len : arguments.data;

  for (const char *at = arguments.data; at != end; at = sv_strace_skip (arguments.data, at, end))
    if (*at == *word && sv_strace_starts_with (sv_text_between (at, end), word))
      return sv_text_between (at + strlen (word), end);
  return (SvText){ 0 };
}

static gsize
count_digits (SvText text)
{
  gsize count = 0;

  while (count < text.len && g_ascii_isdigit (text.data[count]))
    count++;
  return count;
}

gint64
sv_strace_read_number (SvText text)
{
  guint64 number;

  text.len = count_digits (text);
  return text.len > 0 && text.len <= MAX_NUMBER_DIGITS && sv_text_to_uint (text, &number) ? (gint64) number
                                                                                          : -1;
}

SvText
sv_strace_read_note (SvText text)
{
  gsize start = count_digits (text);

  if (start == 0 || start + 2 >= text.len || text.data[start] != '<')
    return (SvText){ 0 };
  return sv_text_between (text.data + start + 1, skip_note (text.data + start, text.data + text.len) - 1);
}

/* @at follows the backslash. */
static const char *
append_escape (const char *at, const char *end, GString *out)
{
  static const char letters[] = "ntrvf", meanings[] = "\n\t\r\v\f";
  const char *letter = memchr (letters, *at, sizeof letters - 1);
  guint value = 0;

  if (*at == 'x') {
    at++;
    for (int i = 0; i < 2 && at < end && g_ascii_isxdigit (*at); i++)
      value = value * 16 + (guint) g_ascii_xdigit_value (*at++);
  } else if (*at >= '0' && *at <= '7') {
    for (int i = 0; i < 3 && at < end && *at >= '0' && *at <= '7'; i++)
      value = value * 8 + (guint) (*at++ - '0');
  } else {
    value = (guchar) (letter != NULL ? meanings[letter - letters] : *at);
    at++;
  }
  g_string_append_c (out, (char) value);
  return at;
}

/* @text follows the opening quote. Returns what follows the closing one. */
static SvText
append_string (SvText text, GString *out)
{
  const char *at = text.data, *end = at + text.len;

  while (at < end && *at != '"') {
    if (*at == '\\' && at + 1 < end) {
      at = append_escape (at + 1, end, out);
    } else {
      g_string_append_c (out, *at);
      at++;
    }
  }
  return sv_text_between (at < end ? at + 1 : end, end);
}

void
sv_strace_append_data (SvText arguments, GString *out)
{
  SvText rest = arguments;

  /* After "<... read resumed>" the descriptor is not repeated. */
  if (count_digits (rest) > 0)
    rest = sv_strace_find (rest, ", ");
  if (sv_strace_starts_with (rest, "\"")) {
    append_string ((SvText){ rest.data + 1, rest.len - 1 }, out);
    return;
  }
  /* Past a buffer that is cut short, the next would be in the wrong place. */
  while (!sv_strace_starts_with (rest, "...") && (rest = sv_strace_find (rest, "iov_base=\"")).data != NULL)
    rest = append_string (rest, out);
}

static gboolean
spell_endpoint (SvText host, gint64 port, char endpoint[SV_ENDPOINT_SIZE])
{
  char text[INET6_ADDRSTRLEN] = "";
  struct in6_addr address;

  if (port <= 0 || port > G_MAXUINT16 || host.len >= sizeof text)
    return FALSE;
  memcpy (text, host.data, host.len);
  if (inet_pton (AF_INET6, text, &address) == 1) {
    /* An IPv6 socket shows its IPv4 peers in this form, but their packets do not. */
    if (IN6_IS_ADDR_V4MAPPED (&address))
      inet_ntop (AF_INET, address.s6_addr + 12, text, sizeof text);
    else
      inet_ntop (AF_INET6, &address, text, sizeof text);
  } else if (inet_pton (AF_INET, text, &address) != 1) {
    return FALSE;
  }
  g_snprintf (endpoint, SV_ENDPOINT_SIZE, strchr (text, ':') != NULL ? "[%s]:%u" : "%s:%u", text,
              (guint) port);
  return TRUE;
}

gboolean
sv_strace_read_socket_address (SvText arguments, char endpoint[SV_ENDPOINT_SIZE])
{
  SvText port = sv_strace_find (arguments, "_port=htons("), quoted = sv_strace_find (port, "\"");
  g_autoptr (GString) host = NULL;

  if (quoted.data == NULL)
    return FALSE;
  host = g_string_new (NULL);
  append_string (quoted, host);
  return spell_endpoint ((SvText){ host->str, host->len }, sv_strace_read_number (port), endpoint);
}

/* TCP:[127.0.0.1:80->127.0.0.1:5000], UDPv6:[[::1]:53]; or TCP:[20071], which is an inode. */
gboolean
sv_strace_read_local_end (SvText note, char endpoint[SV_ENDPOINT_SIZE])
{
  const char *start = memchr (note.data, '[', note.len), *end = memchr (note.data, '-', note.len), *colon;
  gboolean has_brackets;

  if (end == NULL)
    end = note.data + note.len;
  if (start == NULL || ++start >= end || (colon = memrchr (start, ':', (gsize) (end - start))) == NULL)
    return FALSE;
  has_brackets = *start == '[' && colon - start >= 2;
  return spell_endpoint (sv_text_between (start + has_brackets, colon - has_brackets),
                         sv_strace_read_number (sv_text_between (colon + 1, end)), endpoint);
}
