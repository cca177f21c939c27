#include "sv-source.h"

#include "sv-json.h"

#define MAX_SHOWN_NAME 200

struct _SvSources {
  GRWLock lock;
  GPtrArray *list;
  GHashTable *by_instance;
};

static void
source_free (gpointer data)
{
  SvSource *source = data;

  g_free (source->name);
  g_free (source->instance);
  g_free (source->json);
  g_free (source);
}

SvSources *
sv_sources_new (void)
{
  SvSources *self = g_atomic_rc_box_new0 (SvSources);

  g_rw_lock_init (&self->lock);
  self->list = g_ptr_array_new_with_free_func (source_free);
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
  g_ptr_array_unref (self->list);
  g_rw_lock_clear (&self->lock);
}

void
sv_sources_unref (SvSources *self)
{
  g_atomic_rc_box_release_full (self, sources_clear);
}

static char *
describe_as_json (const SvSource *source)
{
  GString *json = g_string_new ("{\"name\":");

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
  return g_string_free (json, FALSE);
}

SvSource *
sv_sources_add (SvSources *self, const char *name, gint64 pid, const char *instance, const char *format)
{
  SvSource *source;

  g_rw_lock_writer_lock (&self->lock);
  source = instance != NULL ? g_hash_table_lookup (self->by_instance, instance) : NULL;
  if (source == NULL) {
    source = g_new0 (SvSource, 1);
    source->number = self->list->len;
    source->name = g_strdup (name);
    source->pid = pid;
    source->instance = g_strdup (instance);
    source->format = format;
    source->json = describe_as_json (source);
    g_ptr_array_add (self->list, source);
    if (instance != NULL)
      g_hash_table_insert (self->by_instance, source->instance, source);
  }
  g_rw_lock_writer_unlock (&self->lock);
  return source;
}

guint32
sv_sources_get_count (SvSources *self)
{
  guint32 count;

  g_rw_lock_reader_lock (&self->lock);
  count = self->list->len;
  g_rw_lock_reader_unlock (&self->lock);
  return count;
}

SvSource *
sv_sources_get (SvSources *self, guint32 number)
{
  SvSource *source;

  g_rw_lock_reader_lock (&self->lock);
  source = g_ptr_array_index (self->list, number);
  g_rw_lock_reader_unlock (&self->lock);
  return source;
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
