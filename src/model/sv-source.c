#include "sv-source.h"

#include "sv-json.h"

#define MAX_SHOWN_NAME 200

/* Page n holds 2^n sources and never moves, so looking one up, as every event that is read does, takes no
 * lock. */
struct _SvSources {
  SvSource **pages[32];
  _Atomic guint32 count;
  GMutex lock; /* for adding */
  GHashTable *by_instance;
};

static guint
page_of (guint32 number)
{
  return g_bit_storage (number + 1) - 1;
}

static SvSource **
slot_of (SvSources *self, guint32 number)
{
  return &self->pages[page_of (number)][number + 1 - (1U << page_of (number))];
}

static void
source_free (SvSource *source)
{
  g_free (source->name);
  g_free (source->instance);
  g_free (source->json);
  g_free (source->opening);
  g_free (source->landmark);
  g_free (source);
}

SvSources *
sv_sources_new (void)
{
  SvSources *self = g_atomic_rc_box_new0 (SvSources);

  g_mutex_init (&self->lock);
  self->by_instance = g_hash_table_new (g_str_hash, g_str_equal);
  return self;
}

SvSources *
sv_sources_ref (SvSources *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
sources_clear (gpointer data)
{
  SvSources *self = data;

  g_hash_table_unref (self->by_instance);
  for (guint32 number = 0; number < self->count; number++)
    source_free (*slot_of (self, number));
  for (guint page = 0; page < G_N_ELEMENTS (self->pages); page++)
    g_free (self->pages[page]);
  g_mutex_clear (&self->lock);
}

void
sv_sources_unref (SvSources *self)
{
  g_atomic_rc_box_release_full (self, sources_clear);
}

static char *
describe_as_json (const SvSource *source)
{
  g_autoptr (GString) json = g_string_new ("{\"name\":");

  sv_json_append_string (json, sv_text (source->name));
  if (source->pid != 0) {
    g_string_append (json, ",\"pid\":");
    sv_append_int (json, source->pid);
  }
  if (source->instance != NULL) {
    g_string_append (json, ",\"instance\":");
    sv_json_append_string (json, sv_text (source->instance));
  }
  g_string_append_c (json, '}');
  /* Without the room to spare, since there may be a source for each of very many processes. */
  return g_strdup (json->str);
}

static void
append (SvSources *self, SvSource *source)
{
  guint page = page_of (source->number);

  if (self->pages[page] == NULL)
    self->pages[page] = g_new (SvSource *, 1U << page);
  *slot_of (self, source->number) = source;
  self->count++;
}

SvSource *
sv_sources_add (SvSources *self, const char *name, gint64 pid, const char *instance, const char *format)
{
  SvSource *source;

  g_mutex_lock (&self->lock);
  source = instance != NULL ? g_hash_table_lookup (self->by_instance, instance) : NULL;
  if (source == NULL) {
    source = g_new0 (SvSource, 1);
    source->number = self->count;
    source->name = g_strdup (name);
    source->pid = pid;
    source->instance = g_strdup (instance);
    source->format = format;
    source->json = describe_as_json (source);
    append (self, source);
    if (instance != NULL)
      g_hash_table_insert (self->by_instance, source->instance, source);
  }
  g_mutex_unlock (&self->lock);
  return source;
}

guint32
sv_sources_get_count (SvSources *self)
{
  return self->count;
}

SvSource *
sv_sources_get (SvSources *self, guint32 number)
{
  return *slot_of (self, number);
}

void
sv_source_suggest_opening (SvSource *self, const SvOpening *opening)
{
  if (self->opening == NULL)
    self->opening = g_memdup2 (opening, sizeof *opening);
}

void
sv_source_suggest_landmark (SvSource *self, gint64 ts, guint kind)
{
  if (self->landmark == NULL)
    self->landmark = g_memdup2 (&(SvLandmark){ ts, kind }, sizeof (SvLandmark));
}

void
sv_source_append_description (const SvSource *self, GString *out)
{
  sv_text_append_display (out, sv_text (self->name), MAX_SHOWN_NAME);
  if (self->pid != 0) {
    g_string_append (out, ", pid ");
    sv_append_int (out, self->pid);
  }
}
