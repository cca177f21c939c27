#include "sv-otlp-switch.h"

#include "sv-window.h"

/* Exporters reach "localhost" by either version of IP, but not every machine has the newer. */
static const struct {
  const char *address;
  gboolean is_needed;
} usual_ports[] = {
  { "otlp:127.0.0.1:4317", TRUE },
  { "otlp:127.0.0.1:4318", TRUE },
  { "otlp:[::1]:4317", FALSE },
  { "otlp:[::1]:4318", FALSE },
};

typedef struct {
  GtkApplication *application;
  GSimpleAction *action;
  char *token_file;
  SvDocument *document; /* weak */
  GPtrArray *opened;    /* the addresses, without those that --listen has */
} Switch;

static SvWindow *
find_live_window (Switch *self)
{
  return self->document != NULL ? sv_window_find (self->application, self->document, NULL) : NULL;
}

static gboolean
is_listening (Switch *self, const char *address)
{
  return find_live_window (self) != NULL &&
         g_strv_contains (sv_collector_get_addresses (sv_document_get_collector (self->document)), address);
}

/* The ports also close with the document's last window. */
static void
notice_closed_ports (Switch *self)
{
  if (is_listening (self, usual_ports[0].address))
    return;
  g_ptr_array_set_size (self->opened, 0);
  g_simple_action_set_state (self->action, g_variant_new_boolean (FALSE));
}

static GPtrArray *
open_ports (Switch *self, GError **error)
{
  g_autoptr (GPtrArray) ports = g_ptr_array_new_with_free_func ((GDestroyNotify) sv_port_free);

  for (guint i = 0; i < G_N_ELEMENTS (usual_ports); i++) {
    const char *addresses[] = { usual_ports[i].address, NULL };
    gboolean is_needed = usual_ports[i].is_needed;
    GPtrArray *opened;

    if (is_listening (self, addresses[0]))
      continue;
    opened = sv_port_open_all (addresses, self->token_file, is_needed ? error : NULL);
    if (opened != NULL)
      g_ptr_array_extend_and_steal (ports, opened);
    else if (is_needed)
      return NULL;
  }
  return g_steal_pointer (&ports);
}

/* A file's document has no spool, so it could not promise that what it answers is stored. */
static void
open_live_window (Switch *self, SvWindow *parent)
{
  g_autoptr (SvDocument) document = sv_window_make_document (parent);

  sv_document_spool (document, (SvBounds){ 0 });
  g_set_weak_pointer (&self->document, document);
  sv_session_set_following (sv_window_get_session (sv_window_open_another (parent, document)), TRUE);
}

static gboolean
turn_on (Switch *self, SvWindow *window)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GPtrArray) ports = open_ports (self, &error);

  if (ports == NULL) {
    sv_notifier_tell (sv_window_get_notifier (window), error->message);
    return FALSE;
  }
  if (find_live_window (self) == NULL)
    open_live_window (self, window);
  for (guint i = 0; i < ports->len; i++)
    g_ptr_array_add (self->opened, g_strdup (((SvPort *) ports->pdata[i])->address));
  sv_collector_listen (sv_document_get_collector (self->document), ports);
  return TRUE;
}

static void
turn_off (Switch *self)
{
  for (guint i = 0; self->document != NULL && i < self->opened->len; i++)
    sv_collector_close_port (sv_document_get_collector (self->document), self->opened->pdata[i]);
  g_ptr_array_set_size (self->opened, 0);
}

static gboolean
flip_back (gpointer action)
{
  g_simple_action_set_state (action, g_variant_new_boolean (FALSE));
  return G_SOURCE_REMOVE;
}

/* A GtkSwitch moves whether or not its action does, so after a failure both move there and back. */
static void
change_state (GSimpleAction *action, GVariant *is_on, Switch *self)
{
  SvWindow *window = sv_window_find (self->application, NULL, NULL);

  if (!g_variant_get_boolean (is_on))
    turn_off (self);
  else if (window == NULL || !turn_on (self, window))
    g_idle_add_full (G_PRIORITY_HIGH, flip_back, g_object_ref (action), g_object_unref);
  g_simple_action_set_state (action, is_on);
}

static void
switch_free (gpointer data, GClosure *closure)
{
  Switch *self = data;

  g_clear_weak_pointer (&self->document);
  g_ptr_array_unref (self->opened);
  g_free (self->token_file);
  g_object_unref (self->action);
  g_free (self);
}

void
sv_otlp_switch_add (GtkApplication *application, SvDocument *live_document, const char *token_file)
{
  Switch *self = g_new (Switch, 1);

  *self = (Switch){ application,
                    g_simple_action_new_stateful ("receive-otlp", NULL, g_variant_new_boolean (FALSE)),
                    g_strdup (token_file), .opened = g_ptr_array_new_with_free_func (g_free) };
  g_set_weak_pointer (&self->document, live_document);
  g_signal_connect (self->action, "change-state", G_CALLBACK (change_state), self);
  g_signal_connect_data (application, "window-removed", G_CALLBACK (notice_closed_ports), self, switch_free,
                         G_CONNECT_SWAPPED | G_CONNECT_AFTER);
  g_action_map_add_action (G_ACTION_MAP (application), G_ACTION (self->action));
}
