/* The nodes, processes and registered names that a trace mentions, and the lane of each. */
#pragma once

#include "sv-term.h"

typedef struct _SvErlangNode SvErlangNode;
typedef struct _SvProcess SvProcess;

/* A registered name on one node. */
typedef struct {
  char *text;
  SvErlangNode *node;
  SvProcess *held_input; /* the latest, or NULL if none is known */
  /*< private >*/
  const SvProcess *lane_owner;
} SvRegistration;

/* Where a process's title comes from. A later one of these replaces an earlier one. */
typedef enum {
  SV_TITLE_NONE,
  SV_TITLE_FUN,        /* the module of the fun that it was spawned with */
  SV_TITLE_FIRST_CALL, /* that the trace shows */
  SV_TITLE_INITIAL_CALL,
  SV_TITLE_TOLD_START, /* by its node, which knows what a supervisor or a task runs */
  SV_TITLE_REGISTERED,
  SV_TITLE_TOLD_NAME, /* a global one, or one in a registry */
  SV_TITLE_TOLD_LABEL,
} SvTitleRank;

/* Or a port. */
struct _SvProcess {
  char *pid; /* as printed */
  SvErlangNode *node;
  SvRegistration *registration; /* the latest, or NULL */
  gboolean has_spawn;           /* its parent's trace shows its start */
  gboolean has_effects;         /* its exit is one that other events may follow from */
  gboolean is_in_et_report;     /* its latest report was et:report_event/5 */
  gboolean has_title;
  SvTitleRank title_rank;
  char *told_title; /* of that rank, while it waits for the lane */
  char *lane;       /* NULL until sv_process_get_lane() */
  /*< private >*/
  gsize lane_len;
  SvText term;
};

typedef struct _SvProcesses SvProcesses;

/* Nodes that have a name are kept in @shared, unless that is NULL. All results live as long as @self. */
SvProcesses *sv_processes_new (GData **shared);
void sv_processes_free (SvProcesses *self);
void sv_processes_name_local_node (SvProcesses *self, const char *name);
/* The local node is one of several, so its lanes name it even if the others are not yet known. */
void sv_processes_show_local_node (SvProcesses *self);
/* Once the local node's lanes name it, calls @func for each process with a lane on another traced node whose
 * lanes do not. Those nodes are then SV_NODE_IN_TITLES. */
void sv_processes_reveal_others (SvProcesses *self, GFunc func, gpointer data);

/* @term is a pid or a port. */
SvProcess *sv_processes_intern (SvProcesses *self, SvText term);

/* NULL if @term is no pid or port. */
SV_ALWAYS_INLINE SvProcess *
sv_processes_find (SvProcesses *self, SvText term)
{
  return sv_term_is_process (term) ? sv_processes_intern (self, term) : NULL;
}

/* NULL unless @destination is Name or {Name,Node}. */
SvRegistration *sv_processes_find_name (SvProcesses *self, const SvProcess *sender, SvText destination);
/* @name may be any term. */
void sv_process_set_name (SvProcess *self, SvText name);
void sv_process_register (SvProcess *self, SvRegistration *registration);

/* The first call decides for good, so that a process never has two lanes. */
SvText sv_process_get_lane (SvProcess *self);
/* The lane that the name's first held input will have. */
void sv_registration_append_lane (const SvRegistration *self, GString *out);
/* NULL for a node without one. */
const char *sv_node_get_name (const SvErlangNode *self);
/* The key from_node or to_node with that name, as an event's extras have it. Absent if there is no name. */
SvText sv_node_get_json_member (const SvErlangNode *self, gboolean is_destination);

typedef enum {
  SV_NODE_UNSAID,
  SV_NODE_IN_LANES,
  SV_NODE_IN_LANES_ONLY, /* so a registered name is a title, by which a filter still finds its lane */
  SV_NODE_IN_TITLES,     /* its lanes had their names before a second node came */
} SvNodeMention;

SvNodeMention sv_node_get_mention (const SvErlangNode *self);
