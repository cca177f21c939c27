/* The seqview client: reports a program's events to a sequence-diagram viewer.
 *
 *     seqview_report_event (50, "fred", "bob", "order_food", "soup");
 *
 * No set-up is needed. Every call is thread-safe, leaves errno alone and copies its arguments. The
 * reporting calls are macros that evaluate only `detail` while nobody listens, and -DSEQVIEW_DISABLE
 * compiles everything away. Names that end in an underscore serve the macros: do not use them. */
#ifndef SEQVIEW_H
#define SEQVIEW_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* SEQVIEW_STUB_ gives the value that a function has when it is compiled away. */
#ifdef SEQVIEW_DISABLE
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"
#define SEQVIEW_API_ static inline
#define SEQVIEW_STUB_(...)                                                                                   \
  {                                                                                                          \
    return __VA_ARGS__;                                                                                      \
  }                                                                                                          \
  struct SeqviewScope_
#else
#define SEQVIEW_API_ __attribute__ ((visibility ("default")))
#define SEQVIEW_STUB_(...)
#endif

typedef enum {
  SEQVIEW_DONE,
  SEQVIEW_NOT_AVAILABLE, /* Reporting is off, or the request does not apply to this output. */
  SEQVIEW_OPEN_FAILED    /* The output could not be opened, or did not answer. */
} SeqviewResult;

/* Reporting. `detail` goes from 0 (major) to 100 (fine). Any string may be NULL. `json` that is not
 * valid JSON is reported as text. `id` pairs two events, and 0 leaves the pairing to the viewer. */

#define seqview_report_event(...) seqview_report_event_in (NULL, __VA_ARGS__)
#define seqview_report_json(...) seqview_report_json_in (NULL, __VA_ARGS__)
#define seqview_reportf(...) seqview_reportf_in (NULL, __VA_ARGS__)
#define seqview_report_action(...) seqview_report_action_in (NULL, __VA_ARGS__)
#define seqview_report_call(...) seqview_report_call_in (NULL, __VA_ARGS__)
#define seqview_report_return(...) seqview_report_return_in (NULL, __VA_ARGS__)
#define seqview_report_exception(...) seqview_report_exception_in (NULL, __VA_ARGS__)
#define seqview_report_send(...) seqview_report_send_in (NULL, __VA_ARGS__)
#define seqview_report_receive(...) seqview_report_receive_in (NULL, __VA_ARGS__)
#define seqview_report_spawn(...) seqview_report_spawn_in (NULL, __VA_ARGS__)
#define seqview_report_exit(...) seqview_report_exit_in (NULL, __VA_ARGS__)
#define seqview_probe(...) seqview_probe_in (NULL, __VA_ARGS__)
#define SEQVIEW_SCOPE(...) SEQVIEW_SCOPE_IN (NULL, __VA_ARGS__)

#define seqview_report_event_in(category, detail, from, to, label, text)                                     \
  SEQVIEW_REPORT_ (category, detail, SEQVIEW_TEXT_, from, to, label, 0, text)
#define seqview_report_json_in(category, detail, from, to, label, json)                                      \
  SEQVIEW_REPORT_ (category, detail, SEQVIEW_JSON_, from, to, label, 0, json)
#define seqview_reportf_in(category, detail, from, to, label, ...)                                           \
  SEQVIEW_REPORT_ (category, detail, SEQVIEW_TEXT_, from, to, label, 0, seqview_format (__VA_ARGS__))
#define seqview_report_action_in(category, detail, actor, label, text)                                       \
  SEQVIEW_REPORT_ (category, detail, SEQVIEW_TEXT_, actor, NULL, label, 0, text)
#define seqview_report_call_in(category, detail, caller, callee, label, id, json)                            \
  SEQVIEW_REPORT_ (category, detail, SEQVIEW_CALL_, caller, callee, label, id, json)
#define seqview_report_return_in(category, detail, callee, caller, label, id, json)                          \
  SEQVIEW_REPORT_ (category, detail, SEQVIEW_RETURN_, callee, caller, label, id, json)
#define seqview_report_exception_in(category, detail, callee, caller, label, id, json)                       \
  SEQVIEW_REPORT_ (category, detail, SEQVIEW_EXCEPTION_, callee, caller, label, id, json)
#define seqview_report_send_in(category, detail, from, to, label, id, json)                                  \
  SEQVIEW_TRANSFER_ (category, detail, SEQVIEW_SEND_, from, to, label, id, json)
#define seqview_report_receive_in(category, detail, from, to, label, id, json)                               \
  SEQVIEW_TRANSFER_ (category, detail, SEQVIEW_RECEIVE_, from, to, label, id, json)
#define seqview_report_spawn_in(category, detail, parent, child, label, json)                                \
  SEQVIEW_REPORT_ (category, detail, SEQVIEW_SPAWN_, parent, child, label, 0, json)
#define seqview_report_exit_in(category, detail, actor, label, json)                                         \
  SEQVIEW_REPORT_ (category, detail, SEQVIEW_EXIT_, actor, NULL, label, 0, json)

/* An action with up to four integers and four strings, each list in parentheses:
 *     seqview_probe (60, "hank", "stir", (turns, heat), ("soup")); */
#define seqview_probe_in(category, detail, actor, label, integers, strings)                                  \
  SEQVIEW_IF_ADMITTED_ (category, detail, {                                                                  \
    const SeqviewInteger_ seqview_integers_[] = { 0, SEQVIEW_LIST_ integers };                               \
    const char *const seqview_strings_[] = { NULL, SEQVIEW_LIST_ strings };                                  \
    (void) sizeof (char[SEQVIEW_COUNT_ (seqview_integers_) <= 4 ? 1 : -1]);                                  \
    (void) sizeof (char[SEQVIEW_COUNT_ (seqview_strings_) <= 4 ? 1 : -1]);                                   \
    seqview_probe_ (seqview_pass_, seqview_category_, actor, label,                                          \
                    SEQVIEW_INTEGERS_ (seqview_integers_ + 1), SEQVIEW_COUNT_ (seqview_integers_),           \
                    seqview_strings_ + 1, SEQVIEW_COUNT_ (seqview_strings_));                                \
  })

/* Reports a call now, and its return when the enclosing block is left. `category`, `caller` and
 * `callee` must stay valid until then. */
#define SEQVIEW_SCOPE_IN(category, detail, caller, callee, label, json)                                      \
  SEQVIEW_NAMED_SCOPE_ (SEQVIEW_JOIN_ (seqview_scope_, __LINE__), category, detail, caller, callee, label,   \
                        json)

/* Whether such an event would be reported now: a guard for costly preparation. */
#define seqview_enabled(category, detail) (seqview_admit_ (category, detail) != 0)

/* printf into a buffer of this thread, for use as an argument. The latest four results stay valid. */
SEQVIEW_API_ __attribute__ ((format (printf, 1, 2))) const char *seqview_format (const char *format, ...)
    SEQVIEW_STUB_ ("");

/* An id that is never 0 and, short of a rare accident, is unique across processes. */
SEQVIEW_API_ uint64_t seqview_new_id (void) SEQVIEW_STUB_ (1);

/* Waits until everything reported so far is delivered. Call it before exec or _exit. */
SEQVIEW_API_ SeqviewResult seqview_flush (void) SEQVIEW_STUB_ (SEQVIEW_NOT_AVAILABLE);

/* Whether the library was built with USDT probes. */
SEQVIEW_API_ int seqview_has_usdt (void) SEQVIEW_STUB_ (0);

/* Steering. `categories` is a list with commas, in which "*" stands for all. */

/* Names this source, unless SEQVIEW_SOURCE does. It must come first, in a program or a forked child. */
SEQVIEW_API_ SeqviewResult seqview_set_source (const char *name) SEQVIEW_STUB_ (SEQVIEW_NOT_AVAILABLE);
SEQVIEW_API_ SeqviewResult seqview_set_detail (int level) SEQVIEW_STUB_ (SEQVIEW_NOT_AVAILABLE);
SEQVIEW_API_ SeqviewResult seqview_enable_categories (const char *categories)
    SEQVIEW_STUB_ (SEQVIEW_NOT_AVAILABLE);
SEQVIEW_API_ SeqviewResult seqview_disable_categories (const char *categories)
    SEQVIEW_STUB_ (SEQVIEW_NOT_AVAILABLE);
/* Turns these on and all others off, those that appear later too. */
SEQVIEW_API_ SeqviewResult seqview_set_categories (const char *categories)
    SEQVIEW_STUB_ (SEQVIEW_NOT_AVAILABLE);
/* Moves this source to the receiver at `address`. If that does not answer, the source stays put. */
SEQVIEW_API_ SeqviewResult seqview_hand_over (const char *address) SEQVIEW_STUB_ (SEQVIEW_NOT_AVAILABLE);
/* Appends what a flight: output holds to its file. */
SEQVIEW_API_ SeqviewResult seqview_dump (void) SEQVIEW_STUB_ (SEQVIEW_NOT_AVAILABLE);

/* Tags. Every event carries its thread's tag. */

/* Room for a tag or a token, with its NUL. Longer tags are cut. */
#define SEQVIEW_TAG_SIZE 64

/* A thread's tag and whether it spreads. It may be copied, also to another thread. */
typedef struct {
  char own_[SEQVIEW_TAG_SIZE], received_[SEQVIEW_TAG_SIZE];
  unsigned char own_spreads_, received_spreads_;
} SeqviewTagState;

/* Sets the tag, or clears it with NULL. Returns the old one or NULL, valid until this thread's next put. */
SEQVIEW_API_ const char *seqview_put_tag (const char *tag) SEQVIEW_STUB_ (NULL);
/* The tag or NULL, valid until it changes. */
SEQVIEW_API_ const char *seqview_get_tag (void) SEQVIEW_STUB_ (NULL);
/* Sets whether the tag travels with this thread's sends. Returns the old setting. */
SEQVIEW_API_ int seqview_spread_tag (int spread) SEQVIEW_STUB_ (0);
SEQVIEW_API_ void seqview_save_tag (SeqviewTagState *state) SEQVIEW_STUB_ ();
SEQVIEW_API_ void seqview_restore_tag (const SeqviewTagState *state) SEQVIEW_STUB_ ();
/* What to put in a message to another process, so that the tag spreads there. Empty if none spreads. */
SEQVIEW_API_ const char *seqview_tag_token (void) SEQVIEW_STUB_ ("");
/* Takes on the tag of the message `id` from another process. Call it before reporting the receive. */
SEQVIEW_API_ void seqview_accept_token (const char *token, uint64_t id) SEQVIEW_STUB_ ();

/* The rest serves the macros. Programs are compiled against it, so its values and layouts are fixed. */

enum {
  SEQVIEW_TEXT_,
  SEQVIEW_JSON_,
  SEQVIEW_CALL_,
  SEQVIEW_RETURN_,
  SEQVIEW_EXCEPTION_,
  SEQVIEW_SEND_,
  SEQVIEW_RECEIVE_,
  SEQVIEW_SPAWN_,
  SEQVIEW_EXIT_
};

struct SeqviewScope_ {
  int pass;
  uint64_t id;
  const char *category, *caller, *callee;
};

#ifdef SEQVIEW_DISABLE
#define SEQVIEW_MAY_PASS_(detail) 0
#else
/* Details below this word may be wanted. It sits behind a pointer because tracers write to it in place,
 * and the linker would copy an exported variable into the program. */
SEQVIEW_API_ extern const int32_t *const seqview_gate_;
#define SEQVIEW_MAY_PASS_(detail)                                                                            \
  __builtin_expect ((detail) < __atomic_load_n (seqview_gate_, __ATOMIC_RELAXED), 0)
#endif

/* Returns 0, or the pass that the functions below take. */
SEQVIEW_API_ int seqview_admit_ (const char *category, int detail) SEQVIEW_STUB_ (0);
SEQVIEW_API_ void seqview_emit_ (int pass, const char *category, int form, const char *from, const char *to,
                                 const char *label, uint64_t id, const char *contents) SEQVIEW_STUB_ ();
SEQVIEW_API_ void seqview_probe_ (int pass, const char *category, const char *actor, const char *label,
                                  const int64_t *integers, size_t n_integers, const char *const *strings,
                                  size_t n_strings) SEQVIEW_STUB_ ();
SEQVIEW_API_ void seqview_enter_ (struct SeqviewScope_ *scope, int pass, const char *category,
                                  const char *caller, const char *callee, const char *label, const char *json)
    SEQVIEW_STUB_ ();
SEQVIEW_API_ void seqview_leave_ (const struct SeqviewScope_ *scope) SEQVIEW_STUB_ ();
SEQVIEW_API_ int seqview_listening_ (void) SEQVIEW_STUB_ (0);
SEQVIEW_API_ void seqview_move_tag_ (int form, uint64_t id) SEQVIEW_STUB_ ();

static inline void
seqview_end_scope_ (const struct SeqviewScope_ *scope)
{
  if (scope->pass)
    seqview_leave_ (scope);
}

/* C++ allows no size_t in a braced list of int64_t. */
#ifdef __cplusplus
extern "C++" {
struct SeqviewInteger_ {
  int64_t value;
  template <typename T> SeqviewInteger_ (T integer) : value (static_cast<int64_t> (integer))
  {
  }
};
}
#define SEQVIEW_INTEGERS_(array) reinterpret_cast<const int64_t *> (array)
#else
typedef int64_t SeqviewInteger_;
#define SEQVIEW_INTEGERS_(array) (array)
#endif

#define SEQVIEW_LIST_(...) __VA_ARGS__
#define SEQVIEW_COUNT_(array) (sizeof (array) / sizeof (array)[0] - 1)
#define SEQVIEW_PASTE_(a, b) a##b
#define SEQVIEW_JOIN_(a, b) SEQVIEW_PASTE_ (a, b)

#define SEQVIEW_IF_ADMITTED_(category, detail, ...)                                                          \
  do {                                                                                                       \
    const int seqview_detail_ = (detail);                                                                    \
    if (SEQVIEW_MAY_PASS_ (seqview_detail_) && seqview_listening_ ()) {                                      \
      const char *const seqview_category_ = (category);                                                      \
      const int seqview_pass_ = seqview_admit_ (seqview_category_, seqview_detail_);                         \
      if (seqview_pass_) {                                                                                   \
        __VA_ARGS__;                                                                                         \
      }                                                                                                      \
    }                                                                                                        \
  } while (0)

#define SEQVIEW_REPORT_(category, detail, form, from, to, label, id, contents)                               \
  SEQVIEW_IF_ADMITTED_ (                                                                                     \
      category, detail,                                                                                      \
      seqview_emit_ (seqview_pass_, seqview_category_, form, from, to, label, id, contents))

/* A tag moves with a message even when the level or a category hides that message. */
#define SEQVIEW_TRANSFER_(category, detail, form, from, to, label, id, contents)                             \
  do {                                                                                                       \
    if (SEQVIEW_MAY_PASS_ (0) && seqview_listening_ ()) {                                                    \
      const uint64_t seqview_id_ = (id);                                                                     \
      seqview_move_tag_ (form, seqview_id_);                                                                 \
      SEQVIEW_REPORT_ (category, detail, form, from, to, label, seqview_id_, contents);                      \
    }                                                                                                        \
  } while (0)

#define SEQVIEW_NAMED_SCOPE_(name, category, detail, caller, callee, label, json)                            \
  struct SeqviewScope_ name __attribute__ ((cleanup (seqview_end_scope_))) = { 0, 0, NULL, NULL, NULL };     \
  SEQVIEW_IF_ADMITTED_ (                                                                                     \
      category, detail,                                                                                      \
      seqview_enter_ (&(name), seqview_pass_, seqview_category_, caller, callee, label, json))

#ifdef SEQVIEW_DISABLE
#pragma GCC diagnostic pop
#endif

#ifdef __cplusplus
}
#endif

#endif
