#include "sv-queues.h"

#define MIN_SLOTS 64
#define MIN_RING_SIZE 8

/* Events mostly come and go at the ends. Elsewhere the shorter side moves. */
typedef struct {
  gsize start, count, mask;
  SvEventId events[];
} Ring;

/* A trace may leave millions of sends open, each in queues of its own, so one event needs no ring. */
typedef struct {
  guint64 name;
  guint64 members; /* 0 for a free slot; twice the id plus 1 for a single event; else a Ring */
} Slot;

struct _SvQueues {
  const SvTable *table;
  Slot *slots; /* open addressing */
  gsize mask, count;
};

static guint64
as_single (SvEventId event)
{
  return 2 * event + 1;
}

static Ring *
get_ring (const Slot *slot)
{
  return slot->members % 2 == 0 ? (Ring *) (guintptr) slot->members : NULL;
}

static SvEventId *
ring_at (Ring *ring, gsize index)
{
  return &ring->events[(ring->start + index) & ring->mask];
}

static Ring *
ring_new (gsize size)
{
  Ring *ring = g_malloc (sizeof (Ring) + size * sizeof (SvEventId));

  *ring = (Ring){ .mask = size - 1 };
  return ring;
}

static Ring *
ring_grow (Ring *ring)
{
  Ring *larger = ring_new (2 * (ring->mask + 1));

  for (; larger->count < ring->count; larger->count++)
    larger->events[larger->count] = *ring_at (ring, larger->count);
  g_free (ring);
  return larger;
}

/* The index of the first member that is not before @event. */
static gsize
ring_find (Ring *ring, const SvTable *table, SvEventId event)
{
  SvTimeKey key = sv_table_get_time_key (table, event);
  gsize low = 0, high = ring->count;

  if (*ring_at (ring, 0) == event)
    return 0;
  if (*ring_at (ring, high - 1) == event)
    return high - 1;
  /* A new event is usually the latest, so the end is tried first. */
  for (gsize probe = high - 1; low < high; probe = low + (high - low) / 2) {
    if (sv_time_key_is_before (sv_table_get_time_key (table, *ring_at (ring, probe)), key))
      low = probe + 1;
    else
      high = probe;
  }
  return low;
}

static void
ring_insert (Ring *ring, gsize index, SvEventId event)
{
  if (index < ring->count / 2) {
    ring->start--;
    for (gsize i = 0; i < index; i++)
      *ring_at (ring, i) = *ring_at (ring, i + 1);
  } else {
    for (gsize i = ring->count; i > index; i--)
      *ring_at (ring, i) = *ring_at (ring, i - 1);
  }
  *ring_at (ring, index) = event;
  ring->count++;
}

static void
ring_remove (Ring *ring, gsize index)
{
  if (index < ring->count / 2) {
    for (gsize i = index; i > 0; i--)
      *ring_at (ring, i) = *ring_at (ring, i - 1);
    ring->start++;
  } else {
    for (gsize i = index + 1; i < ring->count; i++)
      *ring_at (ring, i - 1) = *ring_at (ring, i);
  }
  ring->count--;
}

SvQueues *
sv_queues_new (const SvTable *table)
{
  SvQueues *self = g_new (SvQueues, 1);

  *self = (SvQueues){ table, g_new0 (Slot, MIN_SLOTS), MIN_SLOTS - 1 };
  return self;
}

void
sv_queues_free (SvQueues *self)
{
  for (gsize i = 0; i <= self->mask; i++)
    g_free (get_ring (&self->slots[i]));
  g_free (self->slots);
  g_free (self);
}

/* The queue's slot, or the free one that it would take. */
static Slot *
find_slot (const SvQueues *self, guint64 name)
{
  gsize i = name & self->mask;

  while (self->slots[i].members != 0 && self->slots[i].name != name)
    i = (i + 1) & self->mask;
  return &self->slots[i];
}

static void
grow_slots (SvQueues *self)
{
  g_autofree Slot *old = self->slots;
  gsize n_old = self->mask + 1;

  self->slots = g_new0 (Slot, 2 * n_old);
  self->mask = 2 * n_old - 1;
  for (gsize i = 0; i < n_old; i++)
    if (old[i].members != 0)
      *find_slot (self, old[i].name) = old[i];
}

/* Closes the hole with later slots whose search passes through it. */
static void
free_slot (SvQueues *self, Slot *slot)
{
  gsize hole = (gsize) (slot - self->slots);

  g_free (get_ring (slot));
  for (gsize i = (hole + 1) & self->mask; self->slots[i].members != 0; i = (i + 1) & self->mask) {
    if (((i - self->slots[i].name) & self->mask) >= ((i - hole) & self->mask)) {
      self->slots[hole] = self->slots[i];
      hole = i;
    }
  }
  self->slots[hole].members = 0;
  self->count--;
}

void
sv_queues_add (SvQueues *self, guint64 name, SvEventId event)
{
  Slot *slot = find_slot (self, name);
  Ring *ring = get_ring (slot);

  if (slot->members == 0) {
    *slot = (Slot){ name, as_single (event) };
    if (++self->count > self->mask / 4 * 3)
      grow_slots (self);
    return;
  }
  if (ring == NULL) {
    ring = ring_new (MIN_RING_SIZE);
    ring_insert (ring, 0, slot->members / 2);
  } else if (ring->count > ring->mask) {
    ring = ring_grow (ring);
  }
  ring_insert (ring, ring_find (ring, self->table, event), event);
  slot->members = (guintptr) ring;
}

void
sv_queues_remove (SvQueues *self, guint64 name, SvEventId event)
{
  Slot *slot = find_slot (self, name);
  Ring *ring = get_ring (slot);

  if (ring != NULL) {
    gsize index = ring_find (ring, self->table, event);

    if (index < ring->count && *ring_at (ring, index) == event)
      ring_remove (ring, index);
  }
  if (ring != NULL ? ring->count == 0 : slot->members == as_single (event))
    free_slot (self, slot);
}

SvEventId
sv_queues_get_oldest (const SvQueues *self, guint64 name)
{
  const Slot *slot = find_slot (self, name);
  Ring *ring = get_ring (slot);

  return ring != NULL ? *ring_at (ring, 0) : slot->members / 2;
}

SvEventId
sv_queues_get_latest (const SvQueues *self, guint64 name)
{
  const Slot *slot = find_slot (self, name);
  Ring *ring = get_ring (slot);

  return ring != NULL ? *ring_at (ring, ring->count - 1) : slot->members / 2;
}
