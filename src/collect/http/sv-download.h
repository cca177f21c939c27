/* Fetches a URL on a thread of its own, and hands the body over through a descriptor that reads like a pipe.
 */
#pragma once

#include "sv-trace-url.h"

typedef struct _SvDownload SvDownload;

/* Sets @fd, which is the caller's to close. Returns NULL with errno set if there are no descriptors. */
SvDownload *sv_download_start (const char *url, int *fd);
/* Once the descriptor is at its end: why the body is not whole, or NULL. @self may be NULL. */
const char *sv_download_get_failure (SvDownload *self);
/* Cancels it. */
void sv_download_free (SvDownload *self);
