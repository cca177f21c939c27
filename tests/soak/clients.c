#include "soak.h"
#include "sv-output.h"

#include <fcntl.h>
#include <sys/socket.h>

#define N_TURNS 4
#define RECORDS_PER_TURN 10
#define MAX_GARBAGE 2000
#define T0 G_GINT64_CONSTANT (1790000000000000000)

typedef enum {
  GREETS,  /* numbers its records, and says goodbye */
  STALLS,  /* leaves a record half sent for as long as the others need */
  DIES,    /* in the middle of a record */
  BABBLES, /* garbage between its records */
  N_MANNERS
} Manner;

typedef struct {
  guint number;
  Manner manner;
  GSocket *socket;
  GString *unsent;
  guint64 last_seq;
} Client;

static gsize
below (gsize limit)
{
  return (gsize) g_test_rand_int_range (0, (gint32) limit);
}

/* Times are out of order, so that ordering and pairing must wind back under the views. */
static void
append_record (Client *self, guint64 number)
{
  static const char *const kinds[] = { "message", "call", "return", "send", "receive" };

  g_string_append_printf (self->unsent,
                          "{\"from\":\"actor%zu\",\"to\":\"actor%zu\",\"label\":\"good\",\"kind\":\"%s\","
                          "\"detail\":%zu,\"ts\":%" G_GINT64_FORMAT ",\"contents\":%" G_GUINT64_FORMAT,
                          below (20), below (20), kinds[below (G_N_ELEMENTS (kinds))], below (100),
                          T0 + (gint64) (number + below (3000)), number);
  if (self->manner == GREETS)
    g_string_append_printf (self->unsent, ",\"sv_seq\":%" G_GUINT64_FORMAT, ++self->last_seq);
  g_string_append (self->unsent, "}\n");
}

static void
append_garbage (GString *out)
{
  g_string_append (out, g_test_rand_bit () ? "{\"from\":[[" : "");
  for (gsize n = below (MAX_GARBAGE); n > 0; n--)
    g_string_append_c (out, (char) below (256));
  g_string_append_c (out, '\n');
}

static void
send_all_but (Client *self, gsize n_kept)
{
  gsize len = self->unsent->len - n_kept;

  g_assert_true (sv_write_all (g_socket_get_fd (self->socket), self->unsent->str, len));
  g_string_erase (self->unsent, 0, (gssize) len);
}

static void
client_start (Client *self, guint number, const char *text)
{
  g_autoptr (SvAddress) address = sv_address_parse (text, NULL);
  g_autoptr (GError) error = NULL;

  *self = (Client){ number, below (N_MANNERS), sv_address_connect (address, &error), g_string_new (NULL) };
  g_assert_no_error (error);
  g_assert_no_errno (fcntl (g_socket_get_fd (self->socket), F_SETFL, 0));
  if (self->manner == GREETS)
    g_string_printf (self->unsent,
                     "{\"sv_hello\":{\"name\":\"soak\",\"instance\":\"%08x%08x\",\"first_seq\":1}}\n"
                     "{\"sv_state\":{\"detail\":40}}\n",
                     g_test_rand_int (), g_test_rand_int ());
}

static void
client_close (Client *self)
{
  g_clear_object (&self->socket);
  g_string_free (self->unsent, TRUE);
}

static void
client_take_turn (Client *self, guint turn, guint64 *n_good)
{
  if (self->socket == NULL || (self->manner == STALLS && turn > 0))
    return;
  for (guint i = 0; i < RECORDS_PER_TURN; i++) {
    append_record (self, (*n_good)++);
    if (self->manner == BABBLES && below (4) == 0)
      append_garbage (self->unsent);
  }
  if (self->manner == DIES && turn == self->number % N_TURNS) {
    append_record (self, G_MAXUINT32);
    send_all_but (self, 2 + below (60));
    client_close (self);
  } else {
    send_all_but (self, 2 + below (60));
  }
}

static void
client_finish (Client *self)
{
  char answers[4096];

  if (self->socket == NULL)
    return;
  if (self->manner == GREETS)
    g_string_append_printf (self->unsent, "{\"sv_goodbye\":{\"last_seq\":%" G_GUINT64_FORMAT "}}\n",
                            self->last_seq);
  send_all_but (self, 0);
  g_socket_shutdown (self->socket, FALSE, TRUE, NULL);
  while (recv (g_socket_get_fd (self->socket), answers, sizeof answers, 0) > 0)
    continue;
  client_close (self);
}

void
run_clients (const char *const *addresses, guint64 *n_good)
{
  g_autofree Client *clients = g_new (Client, N_CLIENTS);

  for (guint i = 0; i < N_CLIENTS; i++)
    client_start (&clients[i], i, addresses[i % g_strv_length ((char **) addresses)]);
  for (guint turn = 0; turn < N_TURNS; turn++)
    for (guint i = 0; i < N_CLIENTS; i++)
      client_take_turn (&clients[i], turn, n_good);
  for (guint i = 0; i < N_CLIENTS; i++)
    client_finish (&clients[i]);
}
