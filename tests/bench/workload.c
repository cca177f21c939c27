#include "workload.h"

#include <stdio.h>

#define START_TS G_GINT64_CONSTANT (1769860800000000000)
#define MEAN_STEP_NS 20000

static const char *const actors[] = {
  "gateway", "auth",   "orders",    "billing", "kitchen", "db",
  "cache",   "mailer", "scheduler", "stock",   "courier", "audit_log",
};
static const char *const labels[] = {
  "order_food", "ack",  "GET /menu", "charge_card", "reserve", "release", "lookup",  "store",
  "notify",     "ping", "pong",      "commit",      "retry",   "deliver", "receipt", "update_stock_level",
};
static const char *const dishes[] = { "soup", "risotto", "fish and chips", "tea", "apple pie" };

/* Neighbouring numbers must give unrelated events, or branch prediction would flatter the figures. */
static guint64
scramble (guint64 number)
{
  for (int round = 0; round < 3; round++) {
    number = (number + 1) * G_GUINT64_CONSTANT (0x9E3779B97F4A7C15);
    number ^= number >> 31;
  }
  return number;
}

static guint
draw (guint64 *dice, guint n_choices)
{
  guint choice = (guint) (*dice % n_choices);

  *dice /= n_choices;
  return choice;
}

void
workload_get_event (guint64 number, WorkloadEvent *event)
{
  guint64 dice = scramble (number);
  const char *dish = dishes[draw (&dice, G_N_ELEMENTS (dishes))];
  guint table = draw (&dice, 1000), order = draw (&dice, 1000000);

  event->ts = START_TS + (gint64) number * MEAN_STEP_NS + draw (&dice, MEAN_STEP_NS);
  dice = scramble (dice + number);
  event->detail = draw (&dice, 101);
  event->from = actors[draw (&dice, G_N_ELEMENTS (actors))];
  event->to = actors[draw (&dice, G_N_ELEMENTS (actors))];
  event->label = labels[draw (&dice, G_N_ELEMENTS (labels))];
  snprintf (event->contents, sizeof event->contents,
            "{\"order\":%u,\"table\":%u,\"dish\":\"%s\",\"paid\":%s}", order, table, dish,
            draw (&dice, 2) ? "true" : "false");
}
