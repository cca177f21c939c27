/* Checks one export request, and answers it as the OTLP specification says. */
#pragma once

#include "sv-diagnostics.h"

#include <libsoup/soup.h>

typedef struct {
  const char *name;  /* for diagnostics */
  const char *token; /* that it must present, or NULL */
  SvDiagnostics *diagnostics;
} SvOtlpClient;

/* When its headers have come. Answers a request that they rule out. Returns whether its sender may be here.
 */
gboolean sv_otlp_request_admit (SoupServerMessage *message, const SvOtlpClient *client);
/* When all has come. Returns a JSON object, or NULL after a refusal. */
GString *sv_otlp_request_decode (SoupServerMessage *message, const SvOtlpClient *client);
/* @reason is for the spans that were rejected, if any were. */
void sv_otlp_request_confirm (SoupServerMessage *message, guint64 n_rejected, const char *reason);
void sv_otlp_request_refuse (SoupServerMessage *message, const SvOtlpClient *client, SoupStatus status,
                             const char *format, ...) G_GNUC_PRINTF (4, 5);
