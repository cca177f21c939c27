/* The sockets of one traced process, followed so as to tell which addresses and ports are its own. */
#pragma once

#include "sv-strace-arguments.h"
#include "sv-syscalls.h"

/* What a call's start says that matters once it returns. */
typedef struct {
  SvSyscallRole role;
  gint64 fd;
  gboolean is_internet, is_stream;
  gboolean is_on_network, is_off_network; /* the descriptor is known to be an Internet socket, or not to be */
  char address[SV_ENDPOINT_SIZE];
} SvSocketCall;

typedef struct _SvSockets SvSockets;

/* @n_in_all counts the sockets of all processes, to bound them. */
SvSockets *sv_sockets_new (guint *n_in_all);
SvSockets *sv_sockets_ref (SvSockets *self);
void sv_sockets_unref (SvSockets *self);
/* Takes copies of those descriptors of @parent that it does not have yet. */
void sv_sockets_inherit (SvSockets *self, const SvSockets *parent);

/* Both append what is newly known to @evidence: members of SV_JOIN_KEY, each after a comma. */
void sv_sockets_enter (SvSockets *self, SvSyscallRole role, SvText arguments, SvSocketCall *call,
                       GString *evidence);
void sv_sockets_leave (SvSockets *self, const SvSocketCall *call, SvText arguments, SvText result,
                       GString *evidence);
