#include "mpi/stride.h"

/* With this, a billion messages have about a thousand vectors of their own. */
enum { THINNING = 64 };

/* Of one piece, and of two: libraries pack a type with a gap inside it by other code. */
static struct kept {
  bool made;
  MPI_Datatype type;
} kept[2][MAX_PIECE_LENGTH];

static MPI_Datatype vector(int pieces, int piece) {
  MPI_Datatype type;
  CALL(NOBODY, MPI_Type_vector, pieces, piece, piece + STRIDE_GAP, MPI_BYTE, &type);
  return type;
}

static MPI_Datatype repeatable(int pieces, int piece) {
  struct kept *place = &kept[pieces - 1][piece - 1];
  if (!place->made) {
    MPI_Datatype inner = vector(pieces, piece);
    CALL(NOBODY, MPI_Type_create_resized, inner, 0, pieces * (piece + STRIDE_GAP), &place->type);
    CALL(NOBODY, MPI_Type_commit, &place->type);
    CALL(NOBODY, MPI_Type_free, &inner);
    place->made = true;
  }
  return place->type;
}

/* A kept type is always repeated, so a count of one tells a message's own from it. */
MPI_Datatype stride_open(int pieces, int piece, int *count) {
  static int64_t opened, next_own;
  if (opened++ < next_own) {
    int together = pieces > 2 && pieces % 2 == 0 ? 2 : 1;
    *count = pieces / together;
    return repeatable(together, piece);
  }
  next_own = opened + 1 + opened / THINNING;
  MPI_Datatype own = vector(pieces, piece);
  CALL(NOBODY, MPI_Type_commit, &own);
  *count = 1;
  return own;
}

void stride_close(MPI_Datatype *type, int count) {
  if (count == 1) CALL(NOBODY, MPI_Type_free, type);
}

void stride_end(void) {
  for (int i = 0; i < 2 * MAX_PIECE_LENGTH; i++) {
    struct kept *place = &kept[i % 2][i / 2];
    if (place->made) CALL(NOBODY, MPI_Type_free, &place->type);
    place->made = false;
  }
}
