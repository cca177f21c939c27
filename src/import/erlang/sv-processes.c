#include "sv-processes.h"

#include "sv-event.h"
#include "sv-json.h"
#include "sv-names.h"
#include "sv-term-elixir.h"

#define SHARED_KEY "erlang-nodes"
#define NO_NODE "nonode@nohost"
/* Two of these and a pid stay within SV_MAX_ACTOR_NAME. */
#define MAX_NAME_CHARS 255
#define MAX_ENCODINGS SV_MAX_ACTORS

struct _SvErlangNode {
  char *name;
  GHashTable *processes;     /* by term */
  GHashTable *registrations; /* by text */
  GHashTable *peers;         /* the table that holds this node, if it has a name */
  /* Whether its lanes name it: they do if other nodes were known before the first of them. */
  gboolean is_decided, is_traced;
  SvNodeMention mention;
  SvText as_origin, as_destination; /* owned */
};

struct _SvProcesses {
  GHashTable *nodes; /* by name */
  SvErlangNode *unnamed;
  char *local_name;    /* what stands for NO_NODE, or NULL */
  SvErlangNode *local; /* NULL until it is met */
  gboolean has_revealed;
  /* Comparing bytes is far cheaper than decoding a pid, and a trace spells each in one way or a few. */
  SvNames *encodings;
  GPtrArray *by_encoding;
  GString *scratch;
};

static guint
hash_process (gconstpointer term)
{
  return (guint) sv_term_hash (*(const SvText *) term, 0);
}

static gboolean
equal_processes (gconstpointer a, gconstpointer b)
{
  return sv_term_equal (*(const SvText *) a, *(const SvText *) b);
}

static void
process_free (gpointer data)
{
  SvProcess *process = data;

  g_free (process->pid);
  g_free (process->lane);
  g_free (process->told_title);
  g_free (process);
}

static void
registration_free (gpointer data)
{
  g_free (((SvRegistration *) data)->text);
  g_free (data);
}

static SvText
make_json_member (const char *key_and_colon, const char *value)
{
  GString *member = g_string_new (key_and_colon);

  sv_json_append_string (member, sv_text (value));
  return sv_text (g_string_free (member, FALSE));
}

static SvErlangNode *
node_new (const char *name, GHashTable *peers)
{
  SvErlangNode node = { g_strdup (name),
                        g_hash_table_new_full (hash_process, equal_processes, NULL, process_free),
                        g_hash_table_new_full (g_str_hash, g_str_equal, NULL, registration_free), peers };

  if (name != NULL) {
    node.as_origin = make_json_member ("\"from_node\":", name);
    node.as_destination = make_json_member ("\"to_node\":", name);
  }
  return g_memdup2 (&node, sizeof node);
}

static void
node_free (gpointer data)
{
  SvErlangNode *node = data;

  g_hash_table_unref (node->processes);
  g_hash_table_unref (node->registrations);
  g_free ((char *) node->as_origin.data);
  g_free ((char *) node->as_destination.data);
  g_free (node->name);
  g_free (node);
}

SvProcesses *
sv_processes_new (GData **shared)
{
  SvProcesses *self = g_new0 (SvProcesses, 1);
  GHashTable *nodes = shared != NULL ? g_datalist_get_data (shared, SHARED_KEY) : NULL;

  if (nodes != NULL) {
    self->nodes = g_hash_table_ref (nodes);
  } else {
    self->nodes = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, node_free);
    if (shared != NULL)
      g_datalist_set_data_full (shared, SHARED_KEY, g_hash_table_ref (self->nodes),
                                (GDestroyNotify) g_hash_table_unref);
  }
  self->unnamed = node_new (NULL, NULL);
  self->encodings = sv_names_new (MAX_ENCODINGS);
  self->by_encoding = g_ptr_array_new ();
  self->scratch = g_string_new (NULL);
  return self;
}

void
sv_processes_free (SvProcesses *self)
{
  g_hash_table_unref (self->nodes);
  node_free (self->unnamed);
  g_free (self->local_name);
  sv_names_free (self->encodings);
  g_ptr_array_unref (self->by_encoding);
  g_string_free (self->scratch, TRUE);
  g_free (self);
}

static const char *
spell_name (GString *scratch, SvText term)
{
  const char *end;

  g_string_truncate (scratch, 0);
  if (sv_elixir_is_alias (term))
    sv_elixir_append_atom (scratch, term);
  else if (!sv_term_append_text (scratch, term) || scratch->len == 0)
    sv_term_print (scratch, term, MAX_NAME_CHARS);
  end = scratch->str;
  for (guint i = 0; i < MAX_NAME_CHARS && *end != '\0' && scratch->len > MAX_NAME_CHARS; i++)
    end = g_utf8_next_char (end);
  if (end != scratch->str)
    g_string_truncate (scratch, end - scratch->str);
  return scratch->str;
}

static SvErlangNode *
find_node (SvProcesses *self, const char *name)
{
  SvErlangNode *node;

  if (g_str_equal (name, NO_NODE) && (name = self->local_name) == NULL)
    return self->unnamed;
  if ((node = g_hash_table_lookup (self->nodes, name)) == NULL) {
    node = node_new (name, self->nodes);
    g_hash_table_insert (self->nodes, node->name, node);
  }
  if (name == self->local_name)
    (self->local = node)->is_traced = TRUE;
  return node;
}

void
sv_processes_name_local_node (SvProcesses *self, const char *name)
{
  g_autofree char *valid = g_utf8_make_valid (name, -1);

  g_free (self->local_name);
  self->local_name = sv_text_to_display (sv_text (valid), MAX_NAME_CHARS);
  /* Nodes that connect together then all show in their lanes. Any other name may never be used, and must not
   * make a lone node seem to have company. */
  if (strchr (name, '@') != NULL)
    find_node (self, NO_NODE);
}

void
sv_processes_show_local_node (SvProcesses *self)
{
  if (self->local != NULL && !self->local->is_decided) {
    self->local->is_decided = TRUE;
    self->local->mention = SV_NODE_IN_LANES_ONLY;
  }
}

void
sv_processes_reveal_others (SvProcesses *self, GFunc func, gpointer data)
{
  GHashTableIter nodes, processes;
  SvErlangNode *node;
  SvProcess *process;

  if (self->has_revealed || self->local == NULL || self->local->mention == SV_NODE_UNSAID)
    return;
  self->has_revealed = TRUE;
  g_hash_table_iter_init (&nodes, self->nodes);
  while (g_hash_table_iter_next (&nodes, NULL, (gpointer *) &node)) {
    if (!node->is_traced || !node->is_decided || node->mention != SV_NODE_UNSAID)
      continue;
    node->mention = SV_NODE_IN_TITLES;
    g_hash_table_iter_init (&processes, node->processes);
    while (g_hash_table_iter_next (&processes, NULL, (gpointer *) &process))
      if (process->lane != NULL)
        func (process, data);
  }
}

G_GNUC_NO_INLINE static SvProcess *
find_by_value (SvProcesses *self, SvText term)
{
  SvErlangNode *node = find_node (self, spell_name (self->scratch, sv_term_get_node (term)));
  SvProcess *process = g_hash_table_lookup (node->processes, &term);

  if (process != NULL)
    return process;

  sv_term_print (g_string_truncate (self->scratch, 0), term, G_MAXSIZE);
  process = g_malloc (sizeof *process + term.len);
  *process = (SvProcess){ g_strdup (self->scratch->str), node,
                          .term = { memcpy (process + 1, term.data, term.len), term.len } };
  g_hash_table_insert (node->processes, &process->term, process);
  return process;
}

SvProcess *
sv_processes_intern (SvProcesses *self, SvText term)
{
  guint32 number = sv_names_intern (self->encodings, term);

  if (number == SV_NO_NAME)
    return find_by_value (self, term);
  if (G_UNLIKELY (number == self->by_encoding->len))
    g_ptr_array_add (self->by_encoding, find_by_value (self, term));
  return self->by_encoding->pdata[number];
}

static SvRegistration *
find_registration (SvErlangNode *node, const char *text)
{
  SvRegistration *registration = g_hash_table_lookup (node->registrations, text);

  if (registration == NULL) {
    registration = g_new (SvRegistration, 1);
    *registration = (SvRegistration){ g_strdup (text), node };
    g_hash_table_insert (node->registrations, registration->text, registration);
  }
  return registration;
}

SvRegistration *
sv_processes_find_name (SvProcesses *self, const SvProcess *sender, SvText destination)
{
  SvErlangNode *node = sender != NULL ? sender->node : find_node (self, NO_NODE);
  SvText parts[2];

  if (sv_term_split_tuple (destination, parts, 2) == 2 && sv_term_get_type (parts[1]) == SV_TERM_ATOM) {
    node = find_node (self, spell_name (self->scratch, parts[1]));
    destination = parts[0];
  }
  if (sv_term_get_type (destination) != SV_TERM_ATOM)
    return NULL;
  return find_registration (node, spell_name (self->scratch, destination));
}

void
sv_process_register (SvProcess *self, SvRegistration *registration)
{
  self->registration = registration;
  registration->held_input = self;
}

void
sv_process_set_name (SvProcess *self, SvText name)
{
  g_autoptr (GString) text = g_string_new (NULL);

  sv_process_register (self, find_registration (self->node, spell_name (text, name)));
}

static void
append_node (SvErlangNode *node, GString *lane)
{
  if (!node->is_decided && node->peers != NULL && g_hash_table_size (node->peers) > 1)
    node->mention = SV_NODE_IN_LANES;
  node->is_decided = TRUE;
  if (node->mention == SV_NODE_IN_LANES || node->mention == SV_NODE_IN_LANES_ONLY)
    g_string_append_printf (lane, "@%s", node->name);
}

/* A pid's last byte is part of a number that changes each time that its node starts. */
static gboolean
are_of_one_run (const SvProcess *a, const SvProcess *b)
{
  return a->term.data[a->term.len - 1] == b->term.data[b->term.len - 1];
}

G_GNUC_NO_INLINE static void
decide_lane (SvProcess *self)
{
  SvRegistration *registration = self->registration;
  GString *lane = g_string_new (registration != NULL ? registration->text : self->pid);

  if (registration != NULL && registration->lane_owner != NULL &&
      are_of_one_run (registration->lane_owner, self))
    g_string_append_printf (lane, " %s", self->pid);
  else if (registration != NULL)
    registration->lane_owner = self;
  append_node (self->node, lane);
  self->lane_len = lane->len;
  self->lane = g_string_free (lane, FALSE);
}

SvText
sv_process_get_lane (SvProcess *self)
{
  if (self->lane == NULL)
    decide_lane (self);
  return (SvText){ self->lane, self->lane_len };
}

void
sv_registration_append_lane (const SvRegistration *self, GString *out)
{
  append_node (self->node, g_string_append (out, self->text));
}

const char *
sv_node_get_name (const SvErlangNode *self)
{
  return self->name;
}

SvText
sv_node_get_json_member (const SvErlangNode *self, gboolean is_destination)
{
  return is_destination ? self->as_destination : self->as_origin;
}

SvNodeMention
sv_node_get_mention (const SvErlangNode *self)
{
  return self->mention;
}
