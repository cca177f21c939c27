/* A stop-and-wait protocol between two processes, over loopback UDP that loses packets on purpose.
 *
 * The sender repeats each packet until it is acknowledged. A lost packet shows as a send that is never
 * received, and a lost acknowledgement as a duplicate at the receiver. */
#include "demo.h"

#include <errno.h>
#include <netinet/in.h>
#include <poll.h>
#include <seqview.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
  LOSS_PERCENT = 20,
  MAX_ATTEMPTS = 200,
  MAX_FIN_ATTEMPTS = 5,
  IDLE_TIMEOUT_MS = 10000,
};

static const char *const verse[] = {
  "A packet set out on the wire,",
  "got lost, and the clock did expire.",
  "Sent again, it got through.",
};

enum {
  VERSE_LINES = sizeof verse / sizeof verse[0]
};

typedef enum {
  SYN,
  DATA,
  FIN,
  ACK
} PacketType;

typedef struct {
  PacketType type;
  int number;
  uint64_t id; /* new for each transmission, so that the viewer can tell the copies apart */
  char text[48];
} Packet;

typedef struct {
  const char *name, *peer, *state;
  int fd;
  uint32_t loss_seed;
} Endpoint;

static Endpoint sender = { "sender", "receiver", "CLOSED", -1, 7 };
static Endpoint receiver = { "receiver", "sender", "CLOSED", -1, 12 };

static int
timeout_ms (void)
{
  return demo_options.fast ? 25 : 400;
}

static const char *
packet_label (const Packet *packet)
{
  static const char *const type_names[] = { "SYN", "DATA", "FIN", "ACK" };
  return seqview_format ("%s %d", type_names[packet->type], packet->number);
}

static int
packet_detail (const Packet *packet)
{
  return packet->type == ACK ? 50 : 30;
}

static void
change_state (Endpoint *self, const char *state)
{
  seqview_report_json_in ("states", 10, self->name, self->name, state,
                          seqview_format ("{\"old\":\"%s\",\"new\":\"%s\"}", self->state, state));
  self->state = state;
}

/* The same packets are lost in every run. */
static bool
is_lost (Endpoint *self)
{
  self->loss_seed = self->loss_seed * 1664525 + 1013904223;
  return (self->loss_seed >> 16) % 100 < LOSS_PERCENT;
}

static void
transmit (Endpoint *self, Packet packet, int attempt)
{
  packet.id = seqview_new_id ();
  seqview_report_send_in (
      "packets", packet_detail (&packet), self->name, self->peer,
      seqview_format ("%s%s", packet_label (&packet), attempt > 1 ? " (retransmit)" : ""), packet.id,
      seqview_format ("{\"number\":%d,\"attempt\":%d,\"text\":\"%s\"}", packet.number, attempt, packet.text));
  pause_ms (80);
  if (is_lost (self))
    seqview_report_action_in ("packets", 30, self->name, seqview_format ("drop %s", packet_label (&packet)),
                              "lost on the way");
  else if (send (self->fd, &packet, sizeof packet, 0) < 0 && errno != ECONNREFUSED)
    fail ("send");
}

static bool
receive (const Endpoint *self, Packet *packet, int wait_ms)
{
  struct pollfd readable = { .fd = self->fd, .events = POLLIN };

  if (poll (&readable, 1, wait_ms) <= 0 || recv (self->fd, packet, sizeof *packet, 0) != sizeof *packet)
    return false;
  seqview_report_receive_in ("packets", packet_detail (packet), self->peer, self->name, packet_label (packet),
                             packet->id, NULL);
  return true;
}

static bool
send_reliably (Packet packet, int max_attempts)
{
  for (int attempt = 1; attempt <= max_attempts; attempt++) {
    transmit (&sender, packet, attempt);
    for (Packet answer; receive (&sender, &answer, timeout_ms ());)
      if (answer.number == packet.number)
        return true;
    seqview_report_action_in ("timers", 20, "sender", "timeout",
                              seqview_format ("no ACK %d within %d ms", packet.number, timeout_ms ()));
  }
  return false;
}

static _Noreturn void
give_up (const Endpoint *self)
{
  errno = ETIMEDOUT;
  fail (self->name);
}

static void
be_receiver (void)
{
  int expected = 0;
  size_t bytes = 0;
  bool finished = false;

  close (sender.fd);
  change_state (&receiver, "LISTEN");
  /* After the FIN it stays a while, in case its last acknowledgement was lost. */
  for (Packet packet; receive (&receiver, &packet, finished ? 3 * timeout_ms () : IDLE_TIMEOUT_MS);) {
    if (packet.number != expected) {
      seqview_report_action (40, "receiver", "discard duplicate", packet_label (&packet));
    } else if (packet.type == DATA) {
      bytes += strlen (packet.text);
      seqview_report_action (70, "receiver", "deliver", packet.text);
    } else {
      finished = packet.type == FIN;
      change_state (&receiver, finished ? "TIME_WAIT" : "ESTABLISHED");
    }
    expected += packet.number == expected;
    transmit (&receiver, (Packet){ .type = ACK, .number = packet.number }, 1);
  }
  if (!finished)
    give_up (&receiver);
  change_state (&receiver, "CLOSED");
  seqview_report_exit (10, "receiver", "done", seqview_format ("{\"bytes\":%zu}", bytes));
}

static void
be_sender (void)
{
  int number = 0;

  close (receiver.fd);
  pause_ms (200);

  change_state (&sender, "SYN_SENT");
  if (!send_reliably ((Packet){ .type = SYN, .number = number++ }, MAX_ATTEMPTS))
    give_up (&sender);
  change_state (&sender, "ESTABLISHED");
  for (int line = 0; line < demo_options.rounds * VERSE_LINES; line++) {
    Packet packet = { .type = DATA, .number = number++ };
    snprintf (packet.text, sizeof packet.text, "%s", verse[line % VERSE_LINES]);
    if (!send_reliably (packet, MAX_ATTEMPTS))
      give_up (&sender);
  }

  /* No protocol can be sure of its last acknowledgement, so the sender closes either way. */
  change_state (&sender, "FIN_WAIT");
  send_reliably ((Packet){ .type = FIN, .number = number }, MAX_FIN_ATTEMPTS);
  change_state (&sender, "CLOSED");
}

static struct sockaddr_in
open_socket (Endpoint *self, int port)
{
  struct sockaddr_in address = { .sin_family = AF_INET,
                                 .sin_port = htons ((uint16_t) port),
                                 .sin_addr.s_addr = htonl (INADDR_LOOPBACK) };
  socklen_t length = sizeof address;

  self->fd = socket (AF_INET, SOCK_DGRAM, 0);
  if (self->fd < 0 || bind (self->fd, (struct sockaddr *) &address, length) != 0 ||
      getsockname (self->fd, (struct sockaddr *) &address, &length) != 0)
    fail ("UDP socket");
  return address;
}

bool
run_transfer (void)
{
  struct sockaddr_in receiver_address = open_socket (&receiver, demo_options.port);
  struct sockaddr_in sender_address = open_socket (&sender, 0);

  if (connect (sender.fd, (struct sockaddr *) &receiver_address, sizeof receiver_address) != 0 ||
      connect (receiver.fd, (struct sockaddr *) &sender_address, sizeof sender_address) != 0)
    fail ("connect");
  start_process ("udp-receiver", be_receiver);
  start_process ("udp-sender", be_sender);
  close (sender.fd);
  close (receiver.fd);
  return wait_for_processes ();
}
