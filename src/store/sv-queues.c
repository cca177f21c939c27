#include "sv-queues.h"

#include "sv-large-arrays.h"

#define MIN_SLOTS 64
#define MIN_PAGE_SIZE 8
#define MAX_PAGE_SIZE 256

/* A stretch of a queue, short enough to move its events up or down. */
typedef struct {
  guint count, size;
  SvEventId events[];
} Page;

/* A long queue is a GArray of these. No event of a page is before @start, unless it is the first page. */
typedef struct {
  SvTimeKey start;
  Page *page;
} PageEntry;

/* The low bits of a slot's members. A trace may leave millions of sends open, each in a queue of its own, so
 * one event needs no page. */
typedef enum {
  FORM_PAGE,
  FORM_SINGLE,
  FORM_PAGES,
  N_FORMS = 4,
} Form;

typedef struct {
  guint64 name;
  guint64 members; /* 0 for a free slot */
} Slot;

struct _SvQueues {
  const SvTable *table;
  Slot *slots; /* open addressing */
  gsize mask, count;
};

static Form
get_form (const Slot *slot)
{
  return slot->members % N_FORMS;
}

static gpointer
get_pointer (const Slot *slot)
{
  return (gpointer) (guintptr) (slot->members - get_form (slot));
}

static guint64
as_single (SvEventId event)
{
  return event * N_FORMS + FORM_SINGLE;
}

static Page *
page_new (guint size, const SvEventId *events, guint count)
{
  Page *page = g_malloc (sizeof (Page) + size * sizeof *events);

  *page = (Page){ count, size };
  memcpy (page->events, events, count * sizeof *events);
  return page;
}

/* The index of the first member that is not before @event. */
static guint
page_find (const Page *page, const SvTable *table, SvEventId event)
{
  SvTimeKey key = sv_table_get_time_key (table, event);
  guint low = 0, high = page->count;

  /* A new event is usually the latest, so the end is tried first. */
  for (guint probe = high - 1; low < high; probe = low + (high - low) / 2) {
    if (sv_time_key_is_before (sv_table_get_time_key (table, page->events[probe]), key))
      low = probe + 1;
    else
      high = probe;
  }
  return low;
}

/* Returns the page, which may have moved. */
static Page *
page_insert (Page *page, const SvTable *table, SvEventId event)
{
  guint index = page_find (page, table, event);

  if (page->count == page->size) {
    page->size *= 2;
    page = g_realloc (page, sizeof (Page) + page->size * sizeof event);
  }
  if (index < page->count)
    memmove (&page->events[index + 1], &page->events[index], (page->count - index) * sizeof event);
  page->events[index] = event;
  page->count++;
  return page;
}

/* Returns whether it is empty now. Comparing every id is quicker than fetching a few times. */
static gboolean
page_remove (Page *page, SvEventId event)
{
  guint index = page->events[page->count - 1] == event ? page->count - 1 : 0;

  while (index < page->count && page->events[index] != event)
    index++;
  if (index < page->count && index < --page->count)
    memmove (&page->events[index], &page->events[index + 1], (page->count - index) * sizeof event);
  return page->count == 0;
}

static void
page_entry_clear (gpointer entry)
{
  g_free (((PageEntry *) entry)->page);
}

static GArray *
pages_new (Page *first)
{
  GArray *pages = g_array_new (FALSE, FALSE, sizeof (PageEntry));

  g_array_set_clear_func (pages, page_entry_clear);
  return g_array_append_vals (pages, &(PageEntry){ .page = first }, 1);
}

static guint
pages_find (const GArray *pages, SvTimeKey key)
{
  guint low = 0, high = pages->len;

  for (guint probe = high - 1; high - low > 1; probe = low + (high - low) / 2) {
    if (sv_time_key_is_before (key, g_array_index (pages, PageEntry, probe).start))
      high = probe;
    else
      low = probe;
  }
  return low;
}

static void
pages_insert (GArray *pages, const SvTable *table, SvEventId event)
{
  SvTimeKey key = sv_table_get_time_key (table, event);
  guint index = pages_find (pages, key);
  Page *page = g_array_index (pages, PageEntry, index).page;

  if (page->count == MAX_PAGE_SIZE) {
    /* A queue that grows at its end leaves its pages nearly full. */
    guint n_moved =
        page_find (page, table, event) == page->count && index + 1 == pages->len ? 1 : page->count / 2;
    const SvEventId *moved = &page->events[page->count -= n_moved];
    PageEntry later = { sv_table_get_time_key (table, *moved), page_new (MAX_PAGE_SIZE, moved, n_moved) };

    g_array_insert_val (pages, index + 1, later);
    index += !sv_time_key_is_before (key, later.start);
  }
  g_array_index (pages, PageEntry, index).page =
      page_insert (g_array_index (pages, PageEntry, index).page, table, event);
}

/* Returns whether none is left. */
static gboolean
pages_remove (GArray *pages, const SvTable *table, SvEventId event)
{
  guint index = pages_find (pages, sv_table_get_time_key (table, event));

  if (page_remove (g_array_index (pages, PageEntry, index).page, event))
    g_array_remove_index (pages, index);
  return pages->len == 0;
}

static void
free_members (const Slot *slot)
{
  if (get_form (slot) == FORM_PAGES)
    g_array_unref (get_pointer (slot));
  else if (get_form (slot) == FORM_PAGE)
    g_free (get_pointer (slot));
}

SvQueues *
sv_queues_new (const SvTable *table)
{
  SvQueues *self = g_new (SvQueues, 1);

  *self = (SvQueues){ table, sv_new_large (Slot, MIN_SLOTS), MIN_SLOTS - 1 };
  return self;
}

void
sv_queues_free (SvQueues *self)
{
  for (gsize i = 0; i <= self->mask; i++)
    free_members (&self->slots[i]);
  sv_free_large (self->slots);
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
  sv_autofree_large Slot *old = self->slots;
  gsize n_old = self->mask + 1;

  self->slots = sv_new_large (Slot, 2 * n_old);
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

  free_members (slot);
  for (gsize i = (hole + 1) & self->mask; self->slots[i].members != 0; i = (i + 1) & self->mask) {
    if (((i - self->slots[i].name) & self->mask) >= ((i - hole) & self->mask)) {
      self->slots[hole] = self->slots[i];
      hole = i;
    }
  }
  self->slots[hole].members = 0;
  self->count--;
}

gboolean
sv_queues_add (SvQueues *self, guint64 name, SvEventId event)
{
  Slot *slot = find_slot (self, name);

  if (slot->members == 0) {
    *slot = (Slot){ name, as_single (event) };
    if (++self->count > self->mask / 4 * 3)
      grow_slots (self);
    return FALSE;
  }
  if (get_form (slot) == FORM_SINGLE)
    slot->members = (guintptr) page_new (MIN_PAGE_SIZE, &(SvEventId){ slot->members / N_FORMS }, 1);
  else if (get_form (slot) == FORM_PAGE && ((Page *) get_pointer (slot))->count == MAX_PAGE_SIZE)
    slot->members = (guintptr) pages_new (get_pointer (slot)) + FORM_PAGES;

  if (get_form (slot) == FORM_PAGE)
    slot->members = (guintptr) page_insert (get_pointer (slot), self->table, event);
  else
    pages_insert (get_pointer (slot), self->table, event);
  return TRUE;
}

void
sv_queues_remove (SvQueues *self, guint64 name, SvEventId event)
{
  Slot *slot = find_slot (self, name);

  if (slot->members == 0)
    return;
  if (get_form (slot) == FORM_SINGLE ? slot->members == as_single (event)
      : get_form (slot) == FORM_PAGE ? page_remove (get_pointer (slot), event)
                                     : pages_remove (get_pointer (slot), self->table, event))
    free_slot (self, slot);
}

static guint
count_pages (const Slot *slot)
{
  return get_form (slot) == FORM_PAGES ? ((GArray *) get_pointer (slot))->len
                                       : slot->members != 0 && get_form (slot) == FORM_PAGE;
}

static const Page *
get_page (const Slot *slot, guint index)
{
  return get_form (slot) == FORM_PAGE ? get_pointer (slot)
                                      : g_array_index ((GArray *) get_pointer (slot), PageEntry, index).page;
}

SvEventId
sv_queues_get (const SvQueues *self, guint64 name, SvQueueEnd end, guint n_passed)
{
  const Slot *slot = find_slot (self, name);

  if (get_form (slot) == FORM_SINGLE)
    return n_passed == 0 ? slot->members / N_FORMS : SV_NO_EVENT;
  for (guint i = 0, n_pages = count_pages (slot); i < n_pages; i++) {
    const Page *page = get_page (slot, end == SV_QUEUE_OLDEST ? i : n_pages - 1 - i);

    if (n_passed < page->count)
      return page->events[end == SV_QUEUE_OLDEST ? n_passed : page->count - 1 - n_passed];
    n_passed -= page->count;
  }
  return SV_NO_EVENT;
}

gboolean
sv_queues_is_empty (const SvQueues *self)
{
  return self->count == 0;
}

GArray *
sv_queues_list_all (const SvQueues *self)
{
  GArray *events = g_array_new (FALSE, FALSE, sizeof (SvEventId));

  for (const Slot *slot = self->slots; slot <= &self->slots[self->mask]; slot++) {
    if (get_form (slot) == FORM_SINGLE)
      g_array_append_vals (events, &(SvEventId){ slot->members / N_FORMS }, 1);
    for (guint i = 0; i < count_pages (slot); i++)
      g_array_append_vals (events, get_page (slot, i)->events, get_page (slot, i)->count);
  }
  return events;
}
