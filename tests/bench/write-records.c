/* write-records COUNT [TRAIT...]
 * Prints COUNT records. They are compact, and each TRAIT changes how the same events are spelled:
 *
 *   spaces     a space after each colon and comma, as Python's json.dumps writes
 *   own-key    a key that seqview does not know
 *   dates      RFC 3339 times, as Python's isoformat writes them
 *   sorted     the keys in the order of the alphabet
 *   shuffled   the keys in another order on each line */
#include <glib.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define START_US G_GINT64_CONSTANT (1790000000000000)
#define STEP_US 20
#define FIRST_ORDER 1000000
#define N_ACTORS 12
#define N_LABELS 16
#define N_HOSTS 4

typedef enum {
  KEY_TS,
  KEY_DETAIL,
  KEY_FROM,
  KEY_TO,
  KEY_LABEL,
  KEY_CONTENTS,
  KEY_HOST,
  N_KEYS
} Key;

typedef struct {
  gboolean has_spaces, has_own_key, has_dates, is_sorted, is_shuffled;
} Spelling;

typedef char Value[96];

static void
spell_date (Value value, gint64 us)
{
  time_t seconds = us / G_USEC_PER_SEC;
  char date[32], fraction[16] = "";
  struct tm parts;

  strftime (date, sizeof date, "%Y-%m-%dT%H:%M:%S", gmtime_r (&seconds, &parts));
  if (us % G_USEC_PER_SEC != 0)
    snprintf (fraction, sizeof fraction, ".%06d", (int) (us % G_USEC_PER_SEC));
  snprintf (value, sizeof (Value), "\"%s%s+00:00\"", date, fraction);
}

/* The values are drawn at random, or branch prediction would flatter the figures. */
static void
spell_values (Value values[N_KEYS], const Spelling *spelling, guint number, GRand *dice)
{
  static const char *const dishes[] = { "soup", "risotto", "fish and chips", "tea", "apple pie" };
  const char *dish = dishes[g_rand_int_range (dice, 0, G_N_ELEMENTS (dishes))];
  const char *space = spelling->has_spaces ? " " : "";
  gint64 us = START_US + (gint64) number * STEP_US;

  if (spelling->has_dates)
    spell_date (values[KEY_TS], us);
  else
    snprintf (values[KEY_TS], sizeof (Value), "%" G_GINT64_FORMAT, us * 1000);
  snprintf (values[KEY_DETAIL], sizeof (Value), "%d", g_rand_int_range (dice, 0, 100));
  snprintf (values[KEY_FROM], sizeof (Value), "\"node%d\"", g_rand_int_range (dice, 0, N_ACTORS));
  snprintf (values[KEY_TO], sizeof (Value), "\"node%d\"", g_rand_int_range (dice, 0, N_ACTORS));
  snprintf (values[KEY_LABEL], sizeof (Value), "\"op%d\"", g_rand_int_range (dice, 0, N_LABELS));
  snprintf (values[KEY_CONTENTS], sizeof (Value), "{\"order\":%s%u,%s\"dish\":%s\"%s\",%s\"paid\":%s%s}",
            space, FIRST_ORDER + number, space, space, dish, space, space,
            g_rand_boolean (dice) ? "true" : "false");
  snprintf (values[KEY_HOST], sizeof (Value), "\"web-%d\"", g_rand_int_range (dice, 0, N_HOSTS));
}

static void
choose_order (Key order[N_KEYS], const Spelling *spelling, GRand *dice)
{
  static const Key sorted[] = { KEY_CONTENTS, KEY_DETAIL, KEY_FROM, KEY_HOST, KEY_LABEL, KEY_TO, KEY_TS };

  for (Key key = 0; key < N_KEYS; key++) {
    Key place = spelling->is_shuffled ? (Key) g_rand_int_range (dice, 0, (gint32) key + 1) : key;

    order[key] = order[place];
    order[place] = spelling->is_sorted ? sorted[key] : key;
  }
}

static void
print_record (Value values[N_KEYS], const Key order[N_KEYS], const Spelling *spelling)
{
  static const char *const names[] = { "ts", "detail", "from", "to", "label", "contents", "host" };
  char line[2 * sizeof (Value) * N_KEYS], *end = line;

  for (guint i = 0; i < N_KEYS; i++) {
    if (order[i] == KEY_HOST && !spelling->has_own_key)
      continue;
    end = g_stpcpy (end, end == line ? "{\"" : spelling->has_spaces ? ", \"" : ",\"");
    end = g_stpcpy (g_stpcpy (end, names[order[i]]), spelling->has_spaces ? "\": " : "\":");
    end = g_stpcpy (end, values[order[i]]);
  }
  g_stpcpy (end, "}");
  puts (line);
}

static gboolean
add_trait (Spelling *spelling, const char *trait)
{
  gboolean *flag = g_str_equal (trait, "spaces")     ? &spelling->has_spaces
                   : g_str_equal (trait, "own-key")  ? &spelling->has_own_key
                   : g_str_equal (trait, "dates")    ? &spelling->has_dates
                   : g_str_equal (trait, "sorted")   ? &spelling->is_sorted
                   : g_str_equal (trait, "shuffled") ? &spelling->is_shuffled
                                                     : NULL;

  if (flag != NULL)
    *flag = TRUE;
  return flag != NULL;
}

int
main (int argc, char **argv)
{
  /* Two of them, so that shuffling the keys changes no event. */
  g_autoptr (GRand) value_dice = g_rand_new_with_seed (1);
  g_autoptr (GRand) order_dice = g_rand_new_with_seed (2);
  guint count = argc >= 2 ? (guint) strtoul (argv[1], NULL, 10) : 0;
  Spelling spelling = { 0 };

  if (count == 0)
    g_error ("usage: write-records COUNT [TRAIT...]");
  for (int i = 2; i < argc; i++)
    if (!add_trait (&spelling, argv[i]))
      g_error ("there is no trait %s", argv[i]);
  for (guint number = 0; number < count; number++) {
    Value values[N_KEYS];
    Key order[N_KEYS] = { 0 };

    spell_values (values, &spelling, number, value_dice);
    choose_order (order, &spelling, order_dice);
    print_record (values, order, &spelling);
  }
  return fflush (stdout) != 0 || ferror (stdout) ? EXIT_FAILURE : EXIT_SUCCESS;
}
