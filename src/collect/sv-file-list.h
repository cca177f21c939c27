/* Makes inputs of the paths that a user names. As a rule each is one; but the files of an Erlang wrap set
 * are one together, ttb's .ti files go with their traces, and a folder stands for the traces in it. */
#pragma once

#include "sv-file-input.h"

/* Appends an SvFileInput for each to @inputs. */
void sv_file_list_gather (SvIngest *ingest, const char *const *paths, SvReadMode mode, GPtrArray *inputs);
