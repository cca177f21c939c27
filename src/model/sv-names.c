#include "sv-names.h"

#include "sv-large-arrays.h"

#define NAMES_PER_PAGE 1024
#define MIN_SLAB_SIZE ((gsize) 32 * 1024)
#define MAX_SLAB_SIZE ((gsize) 8 * 1024 * 1024)

#define N_RECENT 1024
#define MAX_SHORT_NAME 16
#define N_RECENT_LONG 512
#define MAX_LONG_NAME 64

/* All the bytes of a short name, packed so that equal packs mean equal names. */
typedef struct {
  guint64 words[2];
  guint32 len;
  guint32 number;
} ShortName;

typedef struct {
  const char *text;
  guint32 len;
} Name;

/* With the hash at hand, a search reads no name but the one that it finds. */
typedef struct {
  guint32 hash;
  guint32 number; /* plus 1, or 0 */
} Slot;

/* Pages never move, which is what lets other threads read without a lock. */
struct _SvNames {
  Name **pages;
  guint32 count, capacity;
  GPtrArray *slabs; /* large arrays, which hold the pages and the texts */
  gsize slab_size, slab_used;
  Slot *slots; /* open addressing */
  guint32 slot_mask;
  guint64 seed;
  ShortName recent[N_RECENT];
  struct {
    const char *text;
    guint32 len, number;
  } recent_long[N_RECENT_LONG];
};

SvNames *
sv_names_new (guint32 capacity)
{
  SvNames *self = g_new0 (SvNames, 1);

  self->capacity = capacity;
  self->pages = g_new0 (Name *, capacity / NAMES_PER_PAGE + 1);
  self->slabs = g_ptr_array_new_with_free_func (sv_free_large);
  self->slot_mask = 255;
  self->slots = sv_new_large (Slot, self->slot_mask + 1);
  self->seed = g_random_int ();
  return self;
}

void
sv_names_free (SvNames *self)
{
  g_ptr_array_unref (self->slabs);
  g_free (self->pages);
  sv_free_large (self->slots);
  g_free (self);
}

static inline Name *
name_at (const SvNames *self, guint32 number)
{
  return &self->pages[number / NAMES_PER_PAGE][number % NAMES_PER_PAGE];
}

static void
grow_slots (SvNames *self)
{
  sv_autofree_large Slot *old = self->slots;
  guint32 n_old = self->slot_mask + 1;

  self->slot_mask = self->slot_mask * 2 + 1;
  self->slots = sv_new_large (Slot, (gsize) self->slot_mask + 1);
  for (const Slot *moved = old; moved < old + n_old; moved++) {
    guint32 slot = moved->hash & self->slot_mask;

    if (moved->number == 0)
      continue;
    while (self->slots[slot].number != 0)
      slot = (slot + 1) & self->slot_mask;
    self->slots[slot] = *moved;
  }
}

/* The slot that holds @name, or the empty one where it belongs. */
SV_ALWAYS_INLINE guint32
find_slot (const SvNames *self, SvText name, guint32 hash)
{
  guint32 slot = hash & self->slot_mask;

  for (; self->slots[slot].number != 0; slot = (slot + 1) & self->slot_mask) {
    const Name *known = name_at (self, self->slots[slot].number - 1);

    if (self->slots[slot].hash == hash && sv_text_equal ((SvText){ known->text, known->len }, name))
      break;
  }
  return slot;
}

guint32
sv_names_find (const SvNames *self, SvText name)
{
  return self->slots[find_slot (self, name, (guint32) sv_text_hash (name, self->seed))].number - 1;
}

/* Zeros. @alignment is a power of two. */
static gpointer
take_room (SvNames *self, gsize size, gsize alignment)
{
  gsize start = (self->slab_used + alignment - 1) & -alignment;

  if (start + size > self->slab_size) {
    self->slab_size = MAX (CLAMP (2 * self->slab_size, MIN_SLAB_SIZE, MAX_SLAB_SIZE), size);
    g_ptr_array_add (self->slabs, sv_new_large (char, self->slab_size));
    start = 0;
  }
  self->slab_used = start + size;
  return (char *) self->slabs->pdata[self->slabs->len - 1] + start;
}

G_GNUC_NO_INLINE static guint32
find_or_add (SvNames *self, SvText name)
{
  guint32 hash = (guint32) sv_text_hash (name, self->seed), slot = find_slot (self, name, hash);
  guint32 number = self->count;
  char *text;

  if (self->slots[slot].number != 0)
    return self->slots[slot].number - 1;
  if (number == self->capacity)
    return SV_NO_NAME;

  if (number % NAMES_PER_PAGE == 0)
    self->pages[number / NAMES_PER_PAGE] = take_room (self, NAMES_PER_PAGE * sizeof (Name), _Alignof(Name));
  text = take_room (self, name.len + 1, 1);
  if (name.len > 0)
    memcpy (text, name.data, name.len);
  *name_at (self, number) = (Name){ text, (guint32) name.len };
  self->slots[slot] = (Slot){ hash, ++self->count };
  if (self->count > self->slot_mask / 2)
    grow_slots (self);
  return number;
}

static inline guint64
load_four (const char *at)
{
  guint32 bytes;

  memcpy (&bytes, at, sizeof bytes);
  return bytes;
}

/* The loads overlap, which covers many lengths with no loop and no read past the end. */
static inline ShortName
pack (SvText name)
{
  ShortName packed = { .len = (guint32) name.len };

  if (name.len >= 4) {
    const char *last = name.data + name.len - 4;
    gsize step = name.len / 8 * 4;

    packed.words[0] = load_four (name.data) << 32 | load_four (name.data + step);
    packed.words[1] = load_four (last) << 32 | load_four (last - step);
  } else {
    const guchar *bytes = (const guchar *) name.data;

    packed.words[0] = (guint) bytes[0] << 16 | (guint) bytes[name.len / 2] << 8 | bytes[name.len - 1];
  }
  return packed;
}

static inline guint64
load_eight (const char *at)
{
  guint64 bytes;

  memcpy (&bytes, at, sizeof bytes);
  return bytes;
}

/* Comparisons of a fixed size need no call. */
static inline gboolean
is_same_long_name (const char *known, SvText name)
{
  gsize last = name.len - MAX_SHORT_NAME;

  if (last > MAX_SHORT_NAME)
    return memcmp (known, name.data, name.len) == 0;
  return memcmp (known, name.data, MAX_SHORT_NAME) == 0 &&
         memcmp (known + last, name.data + last, MAX_SHORT_NAME) == 0;
}

/* Four words of a name tell where to look, which spares the loop of a full hash. */
G_GNUC_NO_INLINE static guint32
intern_long (SvNames *self, SvText name)
{
  const guint64 stir = G_GUINT64_CONSTANT (0x9E3779B97F4A7C15);
  guint64 sample =
      (load_eight (name.data) * stir >> 7) + (load_eight (name.data + name.len / 2 - 4) * stir >> 13) +
      (load_eight (name.data + name.len - 16) * stir >> 3) + load_eight (name.data + name.len - 8);
  gsize slot = (sample ^ sample >> 32) * stir / (G_MAXUINT64 / N_RECENT_LONG + 1);
  guint32 number;

  if (self->recent_long[slot].len == name.len && is_same_long_name (self->recent_long[slot].text, name))
    return self->recent_long[slot].number;
  if ((number = find_or_add (self, name)) != SV_NO_NAME) {
    self->recent_long[slot].text = name_at (self, number)->text;
    self->recent_long[slot].len = (guint32) name.len;
    self->recent_long[slot].number = number;
  }
  return number;
}

static inline ShortName *
find_recent (SvNames *self, ShortName packed)
{
  guint64 hash = packed.words[0] * G_GUINT64_CONSTANT (0x9E3779B97F4A7C15) +
                 packed.words[1] * G_GUINT64_CONSTANT (0xC2B2AE3D27D4EB4F);

  return &self->recent[hash / (G_MAXUINT64 / N_RECENT + 1)];
}

G_GNUC_NO_INLINE static guint32
intern_short (SvNames *self, SvText name)
{
  ShortName packed = pack (name);

  packed.number = find_or_add (self, name);
  *find_recent (self, packed) = packed;
  return packed.number;
}

/* Every record brings three names, and most are short and were seen a moment ago. */
guint32
sv_names_intern (SvNames *self, SvText name)
{
  const ShortName *recent;
  ShortName packed;

  if (name.len == 0 || name.len > MAX_SHORT_NAME)
    return name.len == 0 || name.len > MAX_LONG_NAME ? find_or_add (self, name) : intern_long (self, name);
  packed = pack (name);
  recent = find_recent (self, packed);
  if (recent->words[0] != packed.words[0] || recent->words[1] != packed.words[1] || recent->len != packed.len)
    return intern_short (self, name);
  return recent->number;
}

guint32
sv_names_get_count (const SvNames *self)
{
  return self->count;
}

SvText
sv_names_get (const SvNames *self, guint32 number)
{
  const Name *name = name_at (self, number);

  return (SvText){ name->text, name->len };
}
