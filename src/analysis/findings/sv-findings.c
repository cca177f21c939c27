#include "sv-findings.h"

#include "sv-audit.h"
#include "sv-calls.h"
#include "sv-consequences.h"
#include "sv-detectors.h"
#include "sv-event-cursor.h"
#include "sv-large-arrays.h"
#include "sv-muting.h"
#include "sv-pass.h"
#include "sv-step-merging.h"

#include <math.h>

/* A failure that a retry has mended is routine, unless it is this rare. */
#define RETRY_ODDS 1000
#define MAX_FEW_RETRIES 2
/* A usual conversation is sought while the window waits, so only among so many peers and events. */
#define MAX_SOUGHT_PEERS 500
#define MAX_SOUGHT_EVENTS 200000

/* Each is the score of one that happens everywhere. Rarity adds to it. */
static const double base_scores[] = {
  [SV_ANOMALY_DEADLOCK] = 100, [SV_ANOMALY_OPEN_CALL] = 40,      [SV_ANOMALY_LOST_SEND] = 38,
  [SV_ANOMALY_NO_REPLY] = 36,  [SV_ANOMALY_ORDER] = 35,          [SV_ANOMALY_MISSING_STEP] = 32,
  [SV_ANOMALY_FAILURE] = 30,   [SV_ANOMALY_RARE_STEP] = 28,      [SV_ANOMALY_LOSS] = 25,
  [SV_ANOMALY_SLOW] = 10,      [SV_ANOMALY_RETRIED_FAILURE] = 5, [SV_ANOMALY_ODDITY] = 15,
};

static gboolean
is_narrowed (const SvViewSpec *spec)
{
  return spec->call != SV_NO_EVENT || sv_row_filter_needs_conversations (spec);
}

/* All events of the steps of which any event passes. */
static guint64 *
widen_to_steps (SvConversations *conversations, const guint64 *passing, GCancellable *cancellable)
{
  g_autoptr (SvSteps) steps = sv_steps_new (conversations, NULL, cancellable);
  guint64 n_events = sv_snapshot_get_n_events (conversations->snapshot);
  g_autofree guint8 *passes = NULL;
  guint64 *widened;

  if (steps == NULL)
    return NULL;
  passes = g_new0 (guint8, (gsize) steps->count + 1);
  widened = g_new0 (guint64, n_events / 64 + 1);
  for (SvEventId id = 1; id <= n_events; id++)
    passes[sv_steps_find (steps, id)] |= (guint8) sv_passing_has (passing, id);
  for (SvEventId id = 1; id <= n_events; id++)
    widened[id / 64] |= (guint64) passes[sv_steps_find (steps, id)] << id % 64;
  return widened;
}

/* What the detectors need is made in two stages. Each has two passes that do not need each other. */
typedef struct {
  SvFindings *self;
  const guint64 *counted;
  const SvGrowth *growth;
  GCancellable *cancellable;
  GArray *oddities;
} Groundwork;

static gboolean
find_steps_or_oddities (SvPiece *piece, gpointer data)
{
  Groundwork *work = data;
  SvFindings *self = work->self;

  if (piece->number == 1)
    work->oddities =
        sv_list_oddities (self->conversations->snapshot,
                          work->growth != NULL ? work->growth->last_settled : G_MAXUINT64, work->cancellable);
  else if ((self->steps = sv_steps_new (self->conversations, work->counted, work->cancellable)) != NULL)
    sv_steps_merge_ids (self->steps, work->cancellable);
  return TRUE;
}

static gboolean
find_cuts_or_times (SvPiece *piece, gpointer data)
{
  const Groundwork *work = data;
  SvFindings *self = work->self;

  if (piece->number == 1) {
    self->times = sv_step_times_new (self->steps, work->cancellable);
  } else {
    self->peers = sv_peers_new (self->steps, work->cancellable);
    self->cuts = sv_cuts_new (self->steps, self->peers, work->growth, work->cancellable);
  }
  return TRUE;
}

static void
detect (SvFindings *self, const GArray *oddities, GCancellable *cancellable)
{
  static void (*const detectors[]) (SvAnomalies *) = { sv_detect_failures,   sv_detect_hangs,
                                                       sv_detect_slow_calls, sv_detect_deviations,
                                                       sv_detect_oddities,   sv_consequences_remove };
  const SvSnapshot *snapshot = self->conversations->snapshot;

  self->anomalies = (SvAnomalies){ self->steps,
                                   self->peers,
                                   self->cuts,
                                   self->times,
                                   snapshot,
                                   self->steps->table,
                                   cancellable,
                                   oddities,
                                   g_array_new (FALSE, TRUE, sizeof (SvAnomalyClass)),
                                   g_array_new (FALSE, FALSE, sizeof (SvAnomaly)),
                                   .failed = g_new0 (guint64, sv_snapshot_get_n_events (snapshot) / 64 + 1),
                                   .is_broken = g_new0 (guint8, (gsize) self->conversations->count + 1) };
  for (guint i = 0; i < G_N_ELEMENTS (detectors) && !g_cancellable_is_cancelled (cancellable); i++)
    detectors[i](&self->anomalies);
  self->anomalies.cancellable = NULL;
  self->anomalies.oddities = NULL;
}

/* Those of a deadlock stay, since it takes them all to tell of it. */
static void
keep_passing (SvAnomalies *anomalies, const guint64 *passing)
{
  g_autofree guint8 *is_shown = g_new0 (guint8, anomalies->classes->len + 1);
  guint count = 0;

  for (guint i = 0; i < anomalies->all->len; i++)
    is_shown[g_array_index (anomalies->all, SvAnomaly, i).class] |=
        (guint8) sv_passing_has (passing, g_array_index (anomalies->all, SvAnomaly, i).event);
  for (guint i = 0; i < anomalies->all->len; i++) {
    const SvAnomaly *anomaly = &g_array_index (anomalies->all, SvAnomaly, i);

    if (sv_passing_has (passing, anomaly->event) ||
        (is_shown[anomaly->class] &&
         sv_anomalies_get_class (anomalies, anomaly)->type == SV_ANOMALY_DEADLOCK))
      g_array_index (anomalies->all, SvAnomaly, count++) = *anomaly;
  }
  g_array_set_size (anomalies->all, count);
}

/* The marks hold the class that has last counted a conversation or a group. */
typedef struct {
  guint32 *of_conversation, *of_group;
} Marks;

static void
weigh (const SvFindings *self, SvFinding *finding, Marks *marks)
{
  const SvAnomalyClass *class = finding->class;
  guint64 n_peers = 0;
  gint64 longest = 0;

  for (guint32 i = 0; i < finding->n_places; i++) {
    const SvAnomaly *at = &finding->places[i];
    guint32 group = self->peers->group_of[at->conversation];

    if (class->type == SV_ANOMALY_SLOW &&
        sv_table_get_distance (self->steps->table, at->event, at->other) > longest) {
      longest = sv_table_get_distance (self->steps->table, at->event, at->other);
      finding->example = i;
    }
    if (at->conversation == SV_NO_CONVERSATION)
      continue;
    finding->n_conversations += marks->of_conversation[at->conversation] != at->class;
    n_peers += marks->of_group[group] != at->class ? self->peers->groups[group].count : 0;
    marks->of_conversation[at->conversation] = marks->of_group[group] = at->class;
  }
  /* The view may have left out some of its conversations. */
  finding->is_rare = class->type == SV_ANOMALY_DEADLOCK || class->type <= SV_ANOMALY_ORDER ||
                     class->count == 1 ||
                     ((guint64) finding->n_conversations * class->count / finding->n_places - 1) * 100 <
                         n_peers * SV_RARE_PERCENT;
  /* Work that outlives its caller is how it was traced, and no fault of the program. */
  finding->is_rare &= class->type != SV_ANOMALY_ODDITY || class->other != SV_ODDITY_UNKNOWN_PARENT;
  finding->score =
      base_scores[class->type] + 10 * MIN (log10 (1 + (double) class->n_usual / class->count), 5);
  if (longest > 0)
    finding->score +=
        5 * MIN (log10 ((double) longest / (double) MAX (self->times[class->step].median, 1)), 4);
  finding->score = round (finding->score * 10) / 10;
}

static gboolean
is_routine (const SvAnomalyClass *class)
{
  return class->type == SV_ANOMALY_RETRIED_FAILURE &&
         class->count > MAX (class->n_usual / RETRY_ODDS, MAX_FEW_RETRIES);
}

static int
compare_findings (gconstpointer a, gconstpointer b)
{
  const SvFinding *x = a, *y = b;

  if (x->is_muted != y->is_muted)
    return x->is_muted - y->is_muted;
  return x->score != y->score ? SV_COMPARE (y->score, x->score)
                              : SV_COMPARE (x->places->event, y->places->event);
}

static void
list_findings (SvFindings *self, const SvViewSpec *spec)
{
  const GArray *all = self->anomalies.all;
  sv_autofree_large guint32 *of_conversation = sv_new_large (guint32, (gsize) self->conversations->count + 1);
  g_autofree guint32 *of_group = g_new0 (guint32, (gsize) self->peers->n_groups + 1);
  GArray *findings = g_array_sized_new (FALSE, FALSE, sizeof (SvFinding), 1);

  for (guint first = 0; first < all->len;) {
    const SvAnomaly *places = &g_array_index (all, SvAnomaly, first);
    SvFinding finding = { &self->anomalies, sv_anomalies_get_class (&self->anomalies, places), places };

    for (; first < all->len && places[finding.n_places].class == places->class; first++)
      finding.n_places++;
    if (is_routine (finding.class))
      continue;
    weigh (self, &finding, &(Marks){ of_conversation, of_group });
    if (spec->muted->len > 0) {
      g_autofree char *name = sv_finding_make_name (&finding);

      finding.is_muted = sv_view_spec_mutes (spec, name);
    }
    finding.hides_contents = spec->hide_contents;
    self->n_muted += finding.is_muted;
    g_array_append_val (findings, finding);
  }
  g_array_sort (findings, compare_findings);
  self->count = findings->len - self->n_muted;
  self->all = (SvFinding *) (gpointer) g_array_free (findings, FALSE);
}

static SvEnding
find_ending (const SvFindings *self, guint32 conversation)
{
  SvEventList events = sv_steps_list (self->steps, conversation);
  SvCutFlags cut = sv_cuts_get (self->cuts, conversation);

  if (!self->anomalies.is_broken[conversation])
    return cut & (SV_CUT_START | SV_CUT_LOSS)  ? SV_ENDING_CUT
           : self->cuts->is_open[conversation] ? SV_ENDING_OPEN
                                               : SV_ENDING_DONE;
  for (guint64 i = 0; i < events.count; i++)
    if (sv_passing_has (self->anomalies.failed, events.ids[i]))
      return SV_ENDING_FAILED;
  return cut & SV_CUT_LOSS                   ? SV_ENDING_CUT
         : self->cuts->is_open[conversation] ? SV_ENDING_OPEN
                                             : SV_ENDING_FAILED;
}

static void
judge_conversations (SvFindings *self, const guint64 *passing)
{
  const SvConversations *conversations = self->conversations;

  self->verdicts = sv_new_large (SvVerdict, (gsize) conversations->count + 1);
  for (guint32 number = 1; number <= conversations->count; number++)
    self->verdicts[number] =
        (SvVerdict){ .n_events = passing == NULL ? sv_conversations_get (conversations, number)->n_events : 0,
                     .ending = (guint8) find_ending (self, number) };
  for (SvEventId id = 1; passing != NULL && id <= sv_snapshot_get_n_events (conversations->snapshot); id++)
    self->verdicts[sv_conversations_find (conversations, id)].n_events += sv_passing_has (passing, id);
  for (guint32 rank = self->count + self->n_muted; rank > 0; rank--) {
    const SvFinding *finding = &self->all[rank - 1];
    SvFindingKind kind = sv_finding_get_kind (finding);

    for (guint32 i = 0; i < finding->n_places; i++) {
      SvVerdict *verdict = &self->verdicts[finding->places[i].conversation];

      if (kind == SV_FINDING_UNANSWERED || kind == SV_FINDING_DEADLOCK)
        verdict->ending = SV_ENDING_UNANSWERED;
      if (finding->is_muted || (verdict->is_unusual && !finding->is_rare))
        continue;
      verdict->score = (float) finding->score;
      verdict->finding = rank;
      verdict->is_unusual = (guint8) finding->is_rare;
    }
  }
}

static SvFindings *
find (SvConversations *conversations, const SvViewSpec *spec, const guint64 *passing, const SvGrowth *growth,
      GCancellable *cancellable)
{
  g_autoptr (SvFindings) self = g_atomic_rc_box_new0 (SvFindings);
  g_autofree guint64 *counted =
      passing != NULL && !is_narrowed (spec) ? widen_to_steps (conversations, passing, cancellable) : NULL;
  guint n_workers = sv_pass_prepare (conversations->snapshot, SV_ORDER_EVENT,
                                     sv_snapshot_get_n_events (conversations->snapshot), cancellable);
  Groundwork work = { self, counted, growth, cancellable };
  g_autoptr (GArray) oddities = NULL;

  self->conversations = sv_conversations_ref (conversations);
  sv_parallel_run (2, n_workers, find_steps_or_oddities, &work);
  oddities = work.oddities;
  if (self->steps == NULL)
    return NULL;
  sv_parallel_run (2, n_workers, find_cuts_or_times, &work);
  detect (self, oddities, cancellable);
  if (g_cancellable_is_cancelled (cancellable))
    return NULL;
  if (passing != NULL)
    keep_passing (&self->anomalies, passing);
  self->shapes = sv_shapes_new (self->steps, self->peers, self->anomalies.failed, cancellable);
  list_findings (self, spec);
  judge_conversations (self, passing);
  return g_cancellable_is_cancelled (cancellable) ? NULL : g_steal_pointer (&self);
}

SvFindings *
sv_findings_new (const SvRows *rows, const SvGrowth *growth, GCancellable *cancellable)
{
  g_autofree guint64 *passing = sv_passing_new (rows, cancellable);
  g_autoptr (SvConversations) conversations =
      sv_rows_get_conversations (rows) != NULL
          ? sv_conversations_ref (sv_rows_get_conversations (rows))
          : sv_conversations_new (sv_rows_get_snapshot (rows), cancellable);

  return conversations != NULL ? find (conversations, sv_rows_get_spec (rows), passing, growth, cancellable)
                               : NULL;
}

SvFindings *
sv_findings_new_unfiltered (SvSnapshot *snapshot, const SvViewSpec *spec, const SvGrowth *growth,
                            GCancellable *cancellable)
{
  g_autoptr (SvConversations) conversations = sv_conversations_new (snapshot, cancellable);

  return conversations != NULL ? find (conversations, spec, NULL, growth, cancellable) : NULL;
}

SvFindings *
sv_findings_ref (SvFindings *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
findings_clear (gpointer data)
{
  SvFindings *self = data;

  sv_free_large (self->verdicts);
  g_free (self->all);
  g_clear_pointer (&self->anomalies.classes, g_array_unref);
  g_clear_pointer (&self->anomalies.all, g_array_unref);
  sv_numbering_clear (&self->anomalies.numbers);
  g_free (self->anomalies.failed);
  g_free (self->anomalies.is_broken);
  g_clear_pointer (&self->shapes, sv_shapes_free);
  g_free (self->times);
  g_clear_pointer (&self->cuts, sv_cuts_free);
  g_clear_pointer (&self->peers, sv_peers_free);
  g_clear_pointer (&self->steps, sv_steps_free);
  sv_conversations_unref (self->conversations);
}

void
sv_findings_unref (SvFindings *self)
{
  g_atomic_rc_box_release_full (self, findings_clear);
}

static gboolean
has_step (const SvSteps *steps, guint32 conversation, guint32 step)
{
  SvEventList events = sv_steps_list (steps, conversation);

  for (guint64 i = 0; i < MIN (events.count, MAX_SOUGHT_EVENTS); i++)
    if (sv_steps_find (steps, events.ids[i]) == step)
      return TRUE;
  return FALSE;
}

static guint32
find_member_place (const SvPeerGroup *group, guint32 conversation)
{
  guint32 low = 0, high = group->count;

  while (low < high) {
    guint32 middle = low + (high - low) / 2;

    if (group->members[middle] < conversation)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

guint32
sv_findings_find_usual (const SvFindings *self, guint32 conversation, guint32 step)
{
  const SvPeerGroup *group = sv_peers_find (self->peers, conversation);
  guint32 place = find_member_place (group, conversation), best = SV_NO_CONVERSATION;
  guint fewest = G_MAXUINT;
  guint64 n_read = 0;

  /* The nearest in time come first, on either side. */
  for (guint32 i = 2; i < 2 * MAX_SOUGHT_PEERS && fewest > 0 && n_read < MAX_SOUGHT_EVENTS; i++) {
    guint32 other = i % 2 == 0 ? place - i / 2 : place + i / 2;
    guint32 peer = other < group->count ? group->members[other] : SV_NO_CONVERSATION;
    guint n_differences;

    if (peer == SV_NO_CONVERSATION || self->verdicts[peer].finding != 0 ||
        self->verdicts[peer].ending != SV_ENDING_DONE)
      continue;
    n_read += sv_steps_list (self->steps, peer).count + sv_steps_list (self->steps, conversation).count;
    if ((step == SV_NO_STEP || has_step (self->steps, peer, step)) &&
        (n_differences = sv_shapes_count_differences (self->shapes, peer, conversation)) < fewest) {
      fewest = n_differences;
      best = peer;
    }
  }
  return best;
}

const char *
sv_ending_get_name (SvEnding ending)
{
  static const char *const names[SV_N_ENDINGS] = { "done", "failed", "unanswered", "open", "cut" };

  return names[ending];
}
