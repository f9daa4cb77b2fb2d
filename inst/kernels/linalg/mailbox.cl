// How the work-groups of a panel pass numbers to each other after each column.
//
// A letter is two words of 8 bytes, and each word carries the tag of its step. A word is read or
// written whole, so a reader that sees both tags has the letter, and no fence is needed. That costs
// one trip to memory, where a grid-wide barrier costs three.
//
// A letter from an earlier launch is always there. One from the same launch needs its writer to be
// running, which OpenCL does not promise. So a reader soon gives up and says so. The launch then
// ends with wrong numbers, and the host starts again with a launch for each step.
//
// Layout   The first word says whether anyone has given up. A box has BOX letters for even steps,
//          and as many for odd ones. A word has 16 bits of tag, 16 of a note and 32 of a value.
// Options  PANEL: the most columns in a panel.

#define BOX (PANEL + 1)
#define PATIENCE 16384  // Attempts to read a letter: a few milliseconds.

typedef ulong2 Letter;
typedef __global volatile Letter* Mail;

#if RANK(REAL) == RANK_double
#define TO_BITS(value) as_ulong(value)
#define FROM_BITS(bits) as_double(bits)
#else
#define TO_BITS(value) (ulong) as_uint(value)
#define FROM_BITS(bits) as_float((uint)(bits))
#endif

#define GAVE_UP(mail) (*(__global volatile int*)(mail))

INLINE Mail box_of(Mail mail, int owner, int step) {
  return mail + 1 + (2 * owner + (step & 1)) * BOX;
}

INLINE void post(Mail to, ushort tag, REAL value, uint note) {
  const ulong bits = TO_BITS(value);
  *to = (Letter)(upsample(upsample(tag, (ushort)note), (uint)bits),
                 upsample(upsample(tag, (ushort)(note >> 16)), (uint)(bits >> 32)));
}

INLINE REAL value_in(Letter letter) { return FROM_BITS(upsample((uint)letter.y, (uint)letter.x)); }

INLINE int note_in(Letter letter) {
  return upsample((ushort)(letter.y >> 32), (ushort)(letter.x >> 32));
}

INLINE bool has_tag(Letter letter, ushort tag) {
  return letter.x >> 48 == tag && letter.y >> 48 == tag;
}

// Whether to try again after so many attempts.
INLINE bool keeps_waiting(Mail mail, int attempts) {
  if (attempts % 64 != 0 || (attempts < PATIENCE && !GAVE_UP(mail))) return true;
  GAVE_UP(mail) = 1;
  return false;
}

INLINE Letter receive(Mail mail, Mail from, ushort tag) {
  Letter letter;
  int attempts = 0;
  do {
    letter = *from;
  } while (!has_tag(letter, tag) && keeps_waiting(mail, ++attempts));
  return letter;
}
