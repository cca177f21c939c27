/* Each adds the anomalies of one sort. They run in this order, since the first two tell which conversations
 * are broken. */
#pragma once

#include "sv-anomalies.h"

void sv_detect_failures (SvAnomalies *anomalies);
/* Calls and messages with no answer, and deadlocks. */
void sv_detect_hangs (SvAnomalies *anomalies);
void sv_detect_slow_calls (SvAnomalies *anomalies);
/* Rare steps, missing steps and rare orders. */
void sv_detect_deviations (SvAnomalies *anomalies);
/* Losses, and what the audit of pairing finds that no loss and no edge of the recording accounts for. */
void sv_detect_oddities (SvAnomalies *anomalies);
/* That audit. It needs no steps, so it can run beside their making. */
GArray *sv_list_oddities (const SvSnapshot *snapshot, SvEventId last_settled, GCancellable *cancellable);
