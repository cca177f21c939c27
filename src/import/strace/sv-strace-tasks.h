/* The processes and threads of a trace, and which of them a line belongs to. */
#pragma once

#include "sv-event.h"
#include "sv-strace-line.h"
#include "sv-strace-sockets.h"

/* A call that has not returned. */
typedef struct {
  char *name; /* NULL if there is none */
  SvSyscallRole role;
  guint detail;
  SvMoment moment;
  gboolean makes_thread, shares_descriptors;
  SvSocketCall socket;
} SvOpenCall;

typedef struct {
  GList link;
  guint32 pid; /* 0 while it is unknown */
  char *name;  /* of its lane */
  gboolean is_pid_told, is_new;
  guint n_records_told;
  gint64 returned_at; /* by the duration of its latest call */
  SvOpenCall call;
  SvSockets *sockets;
} SvTask;

typedef struct _SvTasks SvTasks;

/* @source_name names the task whose lines have no pid. With -ff it also ends in that pid. */
SvTasks *sv_tasks_new (const char *source_name);
void sv_tasks_free (SvTasks *self);
SvTask *sv_tasks_find (SvTasks *self, gint64 pid);
/* These two return NULL if there are too many tasks. */
SvTask *sv_tasks_get (SvTasks *self, gint64 pid);
SvTask *sv_tasks_get_for_line (SvTasks *self, const SvStraceLine *line);
void sv_tasks_learn_pid (SvTasks *self, SvTask *task, gint64 pid);
/* For one that has asked to exit: strace -qq never says that it did. */
void sv_tasks_retire (SvTasks *self, SvTask *task);
void sv_tasks_remove (SvTasks *self, SvTask *task);
