/* SIGINT, SIGTERM and SIGHUP as callbacks in the default main context. Unlike GLib's own signal sources,
 * this tells who sent a signal, and leaves SIGHUP alone under nohup. One watch at a time. */
#pragma once

#include <glib.h>

/* @is_from_terminal means that the whole process group got the signal. */
typedef void (*SvSignalFunc) (int number, gboolean is_from_terminal, gpointer data);

void sv_signals_watch (SvSignalFunc callback, gpointer data);
/* Makes writing past a file size limit an error that can be reported, rather than a death. */
void sv_signals_survive_size_limit (void);
/* Ends the process as that signal would have, so that a shell's loop stops too. */
G_GNUC_NORETURN void sv_signals_die (int number);
