// What secular.cl and the host exchange. C++ includes this file too.

// A root is held as its distance from the nearer pole, so that its distances from all poles are
// accurate.
typedef struct {
  Size pole;
  double shift;
} SecularRoot;

typedef struct {
  Size first, second;
  double cosine, sine;
} GivensRotation;
