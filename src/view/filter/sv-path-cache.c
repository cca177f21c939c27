#include "sv-path-cache.h"

#include "sv-large-arrays.h"
#include "sv-memory.h"

#define MAX_SIZE ((guint64) 32 * 1024 * 1024)
#define MAX_COLUMNS 16
#define MAX_TEXT_SIZE ((gsize) 256 * 1024)
/* Those texts, and the tables that find them. */
#define MAX_VALUES_SIZE (2 * MAX_TEXT_SIZE)
/* So many chunks of cells make an array that is large enough to spill. The first come one at a time. */
#define CHUNKS_PER_ARRAY 16

struct _SvPathColumn {
  SvPathCache *cache;
  SvPath *path;
  guint n_users; /* under the cache's lock */

  GMutex lock;
  GPtrArray *arrays; /* of cells, each at the index of its first chunk; NULL where no event has been read */
  SvNames *values;
  gsize text_size;
};

struct _SvPathCache {
  GQueue columns;   /* the last to be acquired comes first */
  guint64 n_events; /* the most that any snapshot had */
};

/* For every table's list of columns. It is taken once for each thread of a question. */
G_LOCK_DEFINE_STATIC (caches);

static SvPathColumn *
column_new (SvPathCache *cache, const SvPath *path)
{
  SvPathColumn *self = g_new (SvPathColumn, 1);

  *self = (SvPathColumn){ cache, sv_path_ref ((SvPath *) path),
                          .arrays = g_ptr_array_new_with_free_func (sv_free_large),
                          .values = sv_names_new (SV_PATH_COLUMN_MAX_VALUES) };
  g_mutex_init (&self->lock);
  return self;
}

static void
column_free (gpointer data)
{
  SvPathColumn *self = data;

  sv_names_free (self->values);
  g_ptr_array_unref (self->arrays);
  g_mutex_clear (&self->lock);
  sv_path_unref (self->path);
  g_free (self);
}

static void
cache_free (SvPathCache *self)
{
  g_queue_clear_full (&self->columns, column_free);
  g_free (self);
}

static guint
count_room (const SvPathCache *self)
{
  return (guint) CLAMP (MAX_SIZE / (self->n_events * sizeof (guint16) + MAX_VALUES_SIZE), 1, MAX_COLUMNS);
}

/* Drops the oldest columns that are not in use. Returns whether at most @count are left. */
static gboolean
trim (SvPathCache *self, guint count)
{
  for (GList *link = self->columns.tail, *newer; link != NULL && self->columns.length > count; link = newer) {
    newer = link->prev;
    if (((SvPathColumn *) link->data)->n_users == 0) {
      column_free (link->data);
      g_queue_delete_link (&self->columns, link);
    }
  }
  return self->columns.length <= count;
}

static SvPathColumn *
take_column (SvPathCache *self, const SvPath *path)
{
  for (GList *link = self->columns.head; link != NULL; link = link->next) {
    SvPathColumn *column = link->data;

    if (sv_path_equal (column->path, path)) {
      g_queue_delete_link (&self->columns, link);
      return column;
    }
  }
  return trim (self, count_room (self) - 1) ? column_new (self, path) : NULL;
}

SvPathColumn *
sv_path_column_acquire (const SvSnapshot *snapshot, const SvPath *path)
{
  /* No overlay changes the contents. */
  SvTable *table = (SvTable *) sv_snapshot_get_table (sv_snapshot_get_recorded (snapshot));
  SvPathColumn *column;
  SvPathCache *cache;

  G_LOCK (caches);
  if (table->path_cache == NULL) {
    table->path_cache = g_new0 (SvPathCache, 1);
    table->free_path_cache = cache_free;
  }
  cache = table->path_cache;
  cache->n_events = MAX (cache->n_events, sv_snapshot_get_n_events (snapshot));
  if ((column = take_column (cache, path)) != NULL) {
    column->n_users++;
    g_queue_push_head (&cache->columns, column);
  }
  trim (cache, count_room (cache));
  G_UNLOCK (caches);
  return column;
}

void
sv_path_column_release (SvPathColumn *self)
{
  SvPathCache *cache = self->cache;

  G_LOCK (caches);
  self->n_users--;
  trim (cache, count_room (cache));
  G_UNLOCK (caches);
}

_Atomic guint16 *
sv_path_column_get_cells (SvPathColumn *self, SvEventId event)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  guint index = (guint) ((event - 1) / SV_CHUNK_SIZE);
  guint n_chunks = index < CHUNKS_PER_ARRAY ? 1 : CHUNKS_PER_ARRAY, first = index - index % n_chunks;

  if (first >= self->arrays->len)
    g_ptr_array_set_size (self->arrays, (int) first + 1);
  if (self->arrays->pdata[first] == NULL) {
    self->arrays->pdata[first] = sv_new_large (guint16, (gsize) n_chunks * SV_CHUNK_SIZE);
    /* At once, since a cell is read before it is written, which would take two faults for each page. */
    sv_make_resident (self->arrays->pdata[first], (gsize) n_chunks * SV_CHUNK_SIZE * sizeof (guint16));
  }
  return (_Atomic guint16 *) self->arrays->pdata[first] + (gsize) (index - first) * SV_CHUNK_SIZE;
}

guint
sv_path_column_intern (SvPathColumn *self, SvText value)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  guint32 number = sv_names_find (self->values, value);

  G_STATIC_ASSERT (SV_NO_NAME + 1 == 0);
  if (number == SV_NO_NAME && self->text_size + value.len <= MAX_TEXT_SIZE) {
    self->text_size += value.len;
    number = sv_names_intern (self->values, value);
  }
  return number + 1;
}

SvText
sv_path_column_get_value (const SvPathColumn *self, guint number)
{
  return sv_names_get (self->values, number - 1);
}
