/* The files and streams that Erlang's own tools write. */
#pragma once

#include "sv-reader.h"

/* A frame of a trace port: an operation byte, and the size of a term or the number that were dropped. */
#define SV_TRACE_HEADER_SIZE 5
#define SV_TRACE_OP_TERM 0
#define SV_TRACE_OP_DROP 1

/* Beside trace messages it takes {pid,{Pid,Name}}, as ttb's .ti files hold them. */
extern const SvFormat sv_format_erlang_trace;
extern const SvFormat sv_format_et_log;
extern const SvFormat sv_format_erlang_doctor;

static inline guint32
sv_read_uint32_be (const char *at)
{
  guint32 value;

  memcpy (&value, at, sizeof value);
  return GUINT32_FROM_BE (value);
}
