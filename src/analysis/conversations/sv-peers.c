#include "sv-peers.h"

#include "sv-calls.h"
#include "sv-large-arrays.h"

/* About the conversations that begin with one step, and the others that hold it. */
typedef struct {
  guint32 n_begun;
  guint32 host, n_votes; /* by majority: what the conversations begin with that hold it later on */
  guint32 group;         /* plus 1 */
} Opening;

static SvEventId
get_first_step (const SvSteps *steps, guint32 conversation)
{
  SvEventList events = sv_steps_list (steps, conversation);

  return events.count > 0 ? events.ids[0] : SV_NO_EVENT;
}

static guint32
find_opening_call (const SvSteps *steps, guint32 conversation)
{
  SvEventId first = get_first_step (steps, conversation);

  return first != SV_NO_EVENT && sv_table_get_kind (steps->table, first) == SV_KIND_CALL
             ? sv_steps_find (steps, first)
             : SV_NO_STEP;
}

static void
vote_for_hosts (const SvSteps *steps, const guint32 *calls, Opening *openings, GCancellable *cancellable)
{
  for (guint32 number = 1; number <= steps->conversations->count && !sv_should_stop (cancellable, number);
       number++) {
    SvEventList events = sv_steps_list (steps, number);

    for (guint64 i = 1; openings[calls[number]].n_begun >= SV_MIN_PEERS && i < events.count; i++) {
      Opening *held = &openings[sv_steps_find (steps, events.ids[i])];

      if (held->n_votes == 0)
        held->host = calls[number];
      held->n_votes = held->host == calls[number] ? held->n_votes + 1 : held->n_votes - 1;
    }
  }
}

/* A tagged conversation that lacks its first step, or has it later, would otherwise have no peers to show
 * that. */
static guint32
find_host (const SvSteps *steps, guint32 conversation, guint32 call, const Opening *openings)
{
  const Opening *own = &openings[sv_steps_find (steps, get_first_step (steps, conversation))];
  guint32 n_hosts = openings[own->host].n_begun;

  return sv_conversations_get (steps->conversations, conversation)->tag != SV_NO_NAME && own->n_votes > 0 &&
                 own->n_votes >= n_hosts / 2 && openings[call].n_begun <= n_hosts / (SV_MIN_PEERS - 1)
             ? own->host
             : call;
}

static void
list_members (SvPeers *self, guint32 count)
{
  guint32 end = 0;

  for (guint32 group = 0; group < self->n_groups; group++)
    self->groups[group].members = self->members + (end += self->groups[group].count);
  for (guint32 number = count; number > 0; number--)
    self->members[--self->groups[self->group_of[number]].members - self->members] = number;
}

SvPeers *
sv_peers_new (const SvSteps *steps, GCancellable *cancellable)
{
  guint32 count = steps->conversations->count;
  g_autofree Opening *openings = g_new0 (Opening, (gsize) steps->count + 1);
  SvPeers *self = g_new (SvPeers, 1);

  *self = (SvPeers){ 0, g_new0 (SvPeerGroup, MIN (count, steps->count) + 1),
                     sv_new_large (guint32, (gsize) count + 1), sv_new_large (guint32, (gsize) count + 1) };
  /* Until the last loop, @group_of holds the calls. */
  for (guint32 number = 1; number <= count; number++)
    openings[self->group_of[number] = find_opening_call (steps, number)].n_begun++;
  if (sv_names_get_count (steps->conversations->tags) > 0)
    vote_for_hosts (steps, self->group_of, openings, cancellable);
  for (guint32 number = 1; number <= count; number++) {
    guint32 call = find_host (steps, number, self->group_of[number], openings);

    if (openings[call].group == 0) {
      self->groups[self->n_groups].call = call;
      openings[call].group = ++self->n_groups;
    }
    self->groups[self->group_of[number] = openings[call].group - 1].count++;
  }
  list_members (self, count);
  return self;
}

void
sv_peers_free (SvPeers *self)
{
  g_free (self->groups);
  sv_free_large (self->group_of);
  sv_free_large (self->members);
  g_free (self);
}
