/* What strace writes, to a file or to standard error. */
#pragma once

#include "sv-reader.h"

extern const SvFormat sv_format_strace;
