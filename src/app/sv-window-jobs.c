/* Runs one long job at a time for a window. */
#include "sv-window-private.h"

#define PROGRESS_INTERVAL_MS 100

static void
job_free (SvJob *job)
{
  if (job->clear != NULL)
    job->clear (job);
  sv_rows_unref (job->export.rows);
  g_ptr_array_unref (job->export.notes);
  g_object_unref (job->export.cancellable);
  g_free ((char *) job->export.path);
  g_free ((char *) job->export.title);
  g_free (job);
}

static gboolean
show_progress (gpointer window)
{
  SvWindow *self = window;

  sv_status_bar_show_work (self->status_bar, self->job->activity, self->job->export.progress);
  return G_SOURCE_CONTINUE;
}

static void
run_job (GTask *task, gpointer window, gpointer data, GCancellable *unused)
{
  SvJob *job = data;
  GError *error = NULL;

  if (job->run (job, &error))
    g_task_return_boolean (task, TRUE);
  else
    g_task_return_error (task, error);
}

static void
on_job_done (GObject *window, GAsyncResult *result, gpointer unused)
{
  SvWindow *self = SV_WINDOW (window);
  SvJob *job = g_steal_pointer (&self->job);
  g_autofree char *heading = g_strconcat (job->activity, " Failed", NULL);
  g_autoptr (GError) error = NULL;

  g_clear_handle_id (&self->job_timer, g_source_remove);
  sv_status_bar_show_work (self->status_bar, NULL, 0);
  if (g_task_propagate_boolean (G_TASK (result), &error))
    job->succeeded (job, self);
  else if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    sv_window_tell (self, "Cancelled; nothing was written");
  else
    sv_window_alert (self, heading, error->message);
  job_free (job);
}

void
sv_window_start_job (SvWindow *self, SvJob *job, const char *path)
{
  g_autoptr (GTask) task = NULL;

  job->export.rows = sv_rows_ref (sv_session_get_rows (self->session));
  job->export.axis = sv_session_get_axis (self->session);
  job->export.title = g_strdup (self->title);
  job->export.scale = 1;
  job->export.diagnostics =
      sv_collector_get_diagnostics (sv_document_get_collector (sv_window_get_document (self)));
  job->export.path = g_strdup (path);
  job->export.cancellable = g_cancellable_new ();
  job->export.notes = g_ptr_array_new_with_free_func (g_free);
  if (!sv_window_check_idle (self)) {
    job_free (job);
    return;
  }

  self->job = job;
  self->job_timer = g_timeout_add (PROGRESS_INTERVAL_MS, show_progress, self);
  task = g_task_new (self, NULL, on_job_done, NULL);
  g_task_set_task_data (task, job, NULL);
  g_task_run_in_thread (task, run_job);
}

gboolean
sv_window_check_idle (SvWindow *self)
{
  g_autofree char *text = NULL;

  if (self->job == NULL)
    return TRUE;
  text = g_strconcat (self->job->activity, " is still under way. Wait, or cancel it in the status bar", NULL);
  sv_window_tell (self, text);
  return FALSE;
}

void
sv_window_cancel_work (SvWindow *self)
{
  if (self->job != NULL)
    g_cancellable_cancel (self->job->export.cancellable);
  else
    sv_collector_cancel_loading (sv_document_get_collector (sv_window_get_document (self)));
}
