/* A restaurant of five processes, joined by sockets:
 *
 *     renee --- fred --- bob --- hank --- pantry
 *     cashier   guest    waiter  cook
 *
 * Each meal has a tag, which follows the order from process to process. */
#include "demo.h"

#include <seqview.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#define COUNT(array) ((int) (sizeof (array) / sizeof (array)[0]))

typedef struct {
  const char *name, *wine;
  int price;
  const char *ingredients[2];
} Dish;

static const Dish menu[] = {
  { "soup", "riesling", 12, { "leek", "cream" } },
  { "risotto", "soave", 19, { "rice", "mushrooms" } },
  { "tart", "sauternes", 9, { "apples", "cream" } },
};

typedef enum {
  ASK_MENU,
  MENU,
  ORDER,
  WINE,
  FOOD,
  TAKE,
  TAKEN,
  OUT_OF_STOCK,
  PAY,
  RECEIPT
} Subject;

/* The id and the token are all that tracing adds to the restaurant's own messages. */
typedef struct {
  Subject subject;
  int table, dish, amount;
  char item[16];
  uint64_t id;
  char token[SEQVIEW_TAG_SIZE];
} Note;

typedef enum {
  FRED_BOB,
  BOB_HANK,
  HANK_PANTRY,
  FRED_RENEE,
  N_LINES
} Line;

enum {
  CLIENT_END,
  SERVER_END
};

static int lines[N_LINES][2];

/* Takes one end of a line for this process, so that close_other_ends () leaves it open. */
static int
take_end (Line line, int end)
{
  int fd = lines[line][end];

  lines[line][end] = -1;
  return fd;
}

/* With no stray copies open, each process sees the end of its line when its client leaves. */
static void
close_other_ends (void)
{
  for (int line = 0; line < N_LINES; line++)
    for (int end = CLIENT_END; end <= SERVER_END; end++)
      if (lines[line][end] >= 0)
        close (lines[line][end]);
}

static void
tell (int fd, Note note)
{
  snprintf (note.token, sizeof note.token, "%s", seqview_tag_token ());
  pause_ms (100);
  if (send (fd, &note, sizeof note, MSG_NOSIGNAL) < 0)
    fail ("send");
}

/* False once the other side has left. */
static bool
hear (int fd, Note *note)
{
  if (recv (fd, note, sizeof *note, 0) != sizeof *note)
    return false;
  seqview_accept_token (note->token, note->id);
  return true;
}

static Note
await_answer (int fd)
{
  Note answer;

  if (!hear (fd, &answer))
    fail ("no answer");
  return answer;
}

static void
have_meal (int bob, int renee, int table, int choice)
{
  const Dish *dish = &menu[choice];

  seqview_report_json (30, "fred", "bob", "ask_menu",
                       seqview_format ("{\"table\":%d,\"language\":\"en\",\"allergies\":[\"nuts\"]}", table));
  tell (bob, (Note){ .subject = ASK_MENU, .table = table });
  await_answer (bob);
  seqview_report_action (80, "fred", "read menu", seqview_format ("The %s looks good.", dish->name));
  pause_ms (200);

  Note order = { .subject = ORDER, .table = table, .dish = choice, .id = seqview_new_id () };
  seqview_report_call_in ("orders", 10, "fred", "bob", "order_food", order.id,
                          seqview_format ("{\"table\":%d,\"order\":{\"dish\":\"%s\",\"wine\":\"%s\"}}", table,
                                          dish->name, dish->wine));
  tell (bob, order);
  while (await_answer (bob).subject != FOOD)
    seqview_report_action (90, "fred", "sip", dish->wine);
  seqview_report_action (70, "fred", "eat", dish->name);
  pause_ms (300);

  /* A send and its receive show how long a message was under way. */
  Note payment = { .subject = PAY, .table = table, .amount = dish->price, .id = seqview_new_id () };
  seqview_report_send_in ("billing", 20, "fred", "renee", "pay", payment.id,
                          seqview_format ("{\"coins\":%d,\"method\":\"cash\"}", payment.amount));
  seqview_report_action (90, "fred", "fold napkin", NULL);
  tell (renee, payment);
  await_answer (renee);
}

static void
be_fred (void)
{
  int bob = take_end (FRED_BOB, CLIENT_END), renee = take_end (FRED_RENEE, CLIENT_END);

  close_other_ends ();
  seqview_spread_tag (true);
  for (int round = 0; round < demo_options.rounds; round++) {
    int table = 7 + round;
    seqview_put_tag (seqview_format ("table-%d", table));
    have_meal (bob, renee, table, round % COUNT (menu));
    pause_ms (300);
  }
  seqview_put_tag (NULL);
  seqview_report_exit (30, "fred", "go home", NULL);
}

static void
serve_order (int fred, int hank, const Note *order)
{
  const Dish *dish = &menu[order->dish];
  Note ticket = { .subject = ORDER, .table = order->table, .dish = order->dish, .id = seqview_new_id () };

  seqview_report_action_in ("orders", 70, "bob", "write ticket",
                            seqview_format ("1 %s for table %d", dish->name, order->table));
  seqview_report_call_in ("orders", 20, "bob", "hank", "order_food", ticket.id,
                          seqview_format ("{\"dish\":\"%s\",\"table\":%d}", dish->name, order->table));
  tell (hank, ticket);

  seqview_report_json (30, "bob", "fred", "serve_wine",
                       seqview_format ("{\"wine\":\"%s\",\"year\":2019,\"chilled\":true}", dish->wine));
  tell (fred, (Note){ .subject = WINE });

  await_answer (hank);
  seqview_report_return_in ("orders", 10, "bob", "fred", "serve_feed", order->id,
                            seqview_format ("{\"dish\":\"%s\",\"with\":[\"bread\",\"salt\"]}", dish->name));
  tell (fred, (Note){ .subject = FOOD });
}

static void
be_bob (void)
{
  int fred = take_end (FRED_BOB, SERVER_END), hank = take_end (BOB_HANK, CLIENT_END);

  close_other_ends ();
  for (Note note; hear (fred, &note);) {
    if (note.subject == ORDER) {
      serve_order (fred, hank, &note);
    } else {
      seqview_reportf (50, "bob", "fred", "menu", "%s, %s or %s", menu[0].name, menu[1].name, menu[2].name);
      tell (fred, (Note){ .subject = MENU });
    }
  }
  seqview_accept_token (NULL, 0);
  seqview_report_event_in ("orders", 30, "bob", "hank", "last_orders", NULL);
}

static bool
fetch (int pantry, const char *item)
{
  Note request = { .subject = TAKE, .amount = 2, .id = seqview_new_id () };

  snprintf (request.item, sizeof request.item, "%s", item);
  seqview_report_call_in ("stock", 40, "hank", "pantry", seqview_format ("take(%s)", item), request.id,
                          seqview_format ("{\"item\":\"%s\",\"wanted\":%d}", item, request.amount));
  tell (pantry, request);
  return await_answer (pantry).subject == TAKEN;
}

static void
simmer (const Dish *dish)
{
  /* The return is reported when this function ends. */
  SEQVIEW_SCOPE (60, "hank", "hank", "simmer", seqview_format ("{\"dish\":\"%s\"}", dish->name));
  pause_ms (150);
  seqview_probe (90, "hank", "stir", (12, 85), (dish->name));
  pause_ms (150);
}

static void
be_hank (void)
{
  int bob = take_end (BOB_HANK, SERVER_END), pantry = take_end (HANK_PANTRY, CLIENT_END);

  close_other_ends ();
  for (Note ticket; hear (bob, &ticket);) {
    const Dish *dish = &menu[ticket.dish];

    seqview_report_action (70, "hank", "heat pan", NULL);
    for (int i = 0; i < COUNT (dish->ingredients); i++)
      if (!fetch (pantry, dish->ingredients[i]))
        seqview_report_action (50, "hank", "improvise", seqview_format ("no %s", dish->ingredients[i]));
    simmer (dish);
    seqview_report_return_in ("orders", 20, "hank", "bob", "pickup", ticket.id,
                              seqview_format ("{\"dish\":\"%s\",\"celsius\":72.5}", dish->name));
    tell (bob, (Note){ .subject = FOOD });
  }
  seqview_accept_token (NULL, 0);
  seqview_report_action (70, "hank", "clean up", NULL);
}

typedef struct {
  const char *item;
  int left;
} Shelf;

static Subject
hand_out (Shelf *shelf, int row, const Note *request)
{
  seqview_report_action_in ("stock", 80, "pantry", "check shelf", seqview_format ("row %d", row));
  if (shelf->left >= request->amount) {
    shelf->left -= request->amount;
    seqview_report_return_in ("stock", 40, "pantry", "hank", "ok", request->id,
                              seqview_format ("{\"left\":%d}", shelf->left));
    return TAKEN;
  }

  seqview_report_exception_in ("stock", 40, "pantry", "hank", "out_of_stock", request->id,
                               seqview_format ("{\"item\":\"%s\",\"wanted\":%d,"
                                               "\"shelf\":{\"row\":%d,\"left\":%d},"
                                               "\"suppliers\":[{\"name\":\"Hill Farm\",\"days\":1},"
                                               "{\"name\":\"Marché Vert\",\"days\":2},"
                                               "{\"name\":\"Metro\",\"days\":4}]}",
                                               shelf->item, request->amount, row, shelf->left));
  seqview_report_action_in ("stock", 60, "pantry", "restock", shelf->item);
  shelf->left += 6;
  return OUT_OF_STOCK;
}

static void
be_pantry (void)
{
  Shelf shelves[] = { { "leek", 8 }, { "rice", 20 }, { "mushrooms", 4 }, { "cream", 0 }, { "apples", 6 } };
  int hank = take_end (HANK_PANTRY, SERVER_END);

  close_other_ends ();
  for (Note request; hear (hank, &request);)
    for (int i = 0; i < COUNT (shelves); i++)
      if (strcmp (shelves[i].item, request.item) == 0)
        tell (hank, (Note){ .subject = hand_out (&shelves[i], i + 1, &request) });
}

static void
be_renee (void)
{
  int fred = take_end (FRED_RENEE, SERVER_END), till = 0;

  close_other_ends ();
  for (Note payment; hear (fred, &payment);) {
    seqview_report_receive_in ("billing", 20, "fred", "renee", "pay", payment.id, NULL);
    till += payment.amount;
    seqview_report_action_in ("billing", 90, "renee", "count till", seqview_format ("%d coins", till));
    seqview_report_json_in ("billing", 30, "renee", "fred", "receipt",
                            seqview_format ("{\"table\":%d,\"paid\":%d}", payment.table, payment.amount));
    tell (fred, (Note){ .subject = RECEIPT });
  }
}

bool
run_restaurant (void)
{
  for (int line = 0; line < N_LINES; line++)
    if (socketpair (AF_UNIX, SOCK_SEQPACKET, 0, lines[line]) != 0)
      fail ("socketpair");

  start_process ("store-room", be_pantry);
  start_process ("kitchen", be_hank);
  start_process ("cash-desk", be_renee);
  start_process ("dining-room", be_bob);
  start_process ("guest", be_fred);
  close_other_ends ();
  return wait_for_processes ();
}
