/* Maps a capture file for reading. If another program then cuts it short, seqview ends with a message. */
#pragma once

#include <glib.h>

/* Returns like mmap(). */
gpointer sv_map_capture (int fd, guint64 offset, gsize size);
