/* Keeps the findings of sv_audit() up to date for a session, in a thread. Emits "changed". */
#pragma once

#include "sv-session.h"

#define SV_TYPE_AUDITOR (sv_auditor_get_type ())
G_DECLARE_FINAL_TYPE (SvAuditor, sv_auditor, SV, AUDITOR, GObject)

SvAuditor *sv_auditor_new (SvSession *session);
/* Of SvDiagnostic. Never NULL. */
const GPtrArray *sv_auditor_get_findings (SvAuditor *self);
/* The sum of their counts. */
guint64 sv_auditor_count (SvAuditor *self);
