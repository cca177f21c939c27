/* The exports for tracing systems. docs/distributed.md describes how events become spans. */
#pragma once

#include "sv-export.h"

gboolean sv_write_otlp (SvExport *export, SvOutput *output, GError **error);
gboolean sv_write_zipkin (SvExport *export, SvOutput *output, GError **error);
