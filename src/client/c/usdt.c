/* The USDT probes seqview:event and seqview:probe, and the gate that a tracer opens by attaching. */
#include "internal.h"

#if defined __has_include && !defined SEQVIEW_NO_USDT
#if __has_include(<sys/sdt.h>)
#define SQV_HAS_USDT
#define _SDT_HAS_SEMAPHORES 1
#include <sys/sdt.h>
#endif
#endif

/* Open at first, so that the first call starts the library. Tracers expect semaphores in this section. */
__attribute__ ((used, section (".probes"))) SqvGate sqv_gate = { .half = { .limit = UINT16_MAX } };
const int32_t *const seqview_gate_ = &sqv_gate.word;

#ifdef SQV_HAS_USDT

/* Both probes' semaphores are the gate's upper half, so a call that nobody wants costs one comparison. */
#if __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
#define DEFINE_SEMAPHORE(name) __asm__(".set " #name ", sqv_gate + 2")
#else
#define DEFINE_SEMAPHORE(name) __asm__(".set " #name ", sqv_gate")
#endif

extern __attribute__ ((visibility ("hidden"))) unsigned short seqview_event_semaphore,
    seqview_probe_semaphore;

enum {
  MAX_TRACED_TEXT = 400,
  MAX_TRACED_NAME = 60,
};

/* Tracers cannot read an argument that the compiler has turned into the address of a global. */
static const char *
traceable (const char *text)
{
  const char *volatile local = text ? text : "";
  return local;
}

int
seqview_has_usdt (void)
{
  return 1;
}

void
sqv_usdt_event (const SqvEvent *event)
{
  DEFINE_SEMAPHORE (seqview_event_semaphore);
  STAP_PROBE9 (seqview, event, (int) event->head.detail, traceable (event->fields[SQV_FROM]),
               traceable (event->fields[SQV_TO]), traceable (event->fields[SQV_LABEL]),
               traceable (event->fields[SQV_CONTENTS]), traceable (sqv_kind_name (event->head.form)),
               event->head.id, traceable (event->fields[SQV_CATEGORY]), traceable (event->fields[SQV_TAG]));
}

void
sqv_usdt_probe (const char *actor, const char *label, const int64_t integers[4], const char *const strings[4])
{
  DEFINE_SEMAPHORE (seqview_probe_semaphore);
  STAP_PROBE11 (seqview, probe, traceable (actor), traceable (label), traceable (sqv_current_tag ()),
                integers[0], integers[1], integers[2], integers[3], traceable (strings[0]),
                traceable (strings[1]), traceable (strings[2]), traceable (strings[3]));
}

#else

int
seqview_has_usdt (void)
{
  return 0;
}

void
sqv_usdt_event (const SqvEvent *event)
{
  (void) event;
}

void
sqv_usdt_probe (const char *actor, const char *label, const int64_t integers[4], const char *const strings[4])
{
  (void) actor, (void) label, (void) integers, (void) strings;
}

#endif
