/* An LTTng-UST tracepoint with the fields of seqview_report_event (). LTTng reads this file several times. */
#undef LTTNG_UST_TRACEPOINT_PROVIDER
#define LTTNG_UST_TRACEPOINT_PROVIDER seqview_bench
#undef LTTNG_UST_TRACEPOINT_INCLUDE
#define LTTNG_UST_TRACEPOINT_INCLUDE "lttng-provider.h"

#if !defined LTTNG_PROVIDER_H || defined LTTNG_UST_TRACEPOINT_HEADER_MULTI_READ
#define LTTNG_PROVIDER_H

#include <lttng/tracepoint.h>

/* clang-format off */
LTTNG_UST_TRACEPOINT_EVENT (seqview_bench, event,
  LTTNG_UST_TP_ARGS (int, detail, const char *, from, const char *, to, const char *, label,
                     const char *, contents),
  LTTNG_UST_TP_FIELDS (
    lttng_ust_field_integer (int, detail, detail)
    lttng_ust_field_string (from, from)
    lttng_ust_field_string (to, to)
    lttng_ust_field_string (label, label)
    lttng_ust_field_string (contents, contents)))
/* clang-format on */

#endif

#include <lttng/tracepoint-event.h>
