/* The flight recorder: the outbox is never sent, and its oldest lines make way for new ones. */
#include "internal.h"

/* What was overwritten since the last dump. */
static struct {
  uint64_t count, first_seq;
  int64_t last_ts;
} overwritten;

static void
make_room (void)
{
  if (!sqv_outbox_is_full ())
    return;
  if (overwritten.count == 0)
    overwritten.first_seq = sqv_outbox_first_seq ();
  overwritten.count += sqv_outbox_drop_oldest (&overwritten.last_ts);
}

bool
sqv_flight_step (void)
{
  make_room ();
  return sqv_rings_collect ();
}

static bool
write_fully (SqvLink *link, const char *bytes, size_t length)
{
  while (length > 0) {
    size_t written = sqv_link_write (link, bytes, length);
    struct pollfd request = sqv_link_poll_request (link);

    if (written == 0 && (link->phase == SQV_LINK_CLOSED || poll (&request, 1, SQV_PATIENCE_MS) <= 0))
      return false;
    bytes += written;
    length -= written;
  }
  return true;
}

static bool
write_overwritten_count (SqvLink *link)
{
  char line[2 * sizeof sqv_source.identity + 512];

  if (overwritten.count == 0)
    return true;
  char *end = sqv_put_absence (line, overwritten.last_ts, overwritten.count,
                               "the flight recorder keeps only the latest events", overwritten.first_seq,
                               sqv_outbox_first_seq () - 1);
  return write_fully (link, line, end - line);
}

SeqviewResult
sqv_flight_dump (const SqvEvent *last)
{
  SqvLink *link = sqv_delivery_link ();
  size_t length;

  sqv_rings_mark ();
  while (!sqv_rings_passed_mark ())
    sqv_flight_step ();
  if (last) {
    make_room ();
    sqv_outbox_add_event (last);
  }

  const char *lines = sqv_outbox_unsent (&length);
  sqv_link_open_file (link, sqv_source.address.path);
  bool written =
      link->phase == SQV_LINK_OPEN && write_overwritten_count (link) && write_fully (link, lines, length);
  sqv_link_close (link, 0);
  if (!written) {
    sqv_warn (sqv_source.address.text, "the file could not be written");
    return SEQVIEW_OPEN_FAILED;
  }
  sqv_outbox_advance (length);
  sqv_outbox_acknowledge (sqv_outbox_last_seq ());
  overwritten.count = 0;
  return SEQVIEW_DONE;
}

void
sqv_flight_reset (void)
{
  overwritten.count = 0;
}
