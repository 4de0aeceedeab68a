/* Makes and caches the datatypes of strided messages. */
#include "mpi/stride.h"

/* With this value, a billion messages make about a thousand new types. */
enum { NEW_TYPE_SLOWDOWN = 64 };

/*
 * It holds types of one piece and of two, since libraries pack a type with an inner gap
 * differently.
 */
static struct cached_type {
  bool is_made;
  MPI_Datatype type;
} type_cache[2][MAX_PIECE_BYTES];

static MPI_Datatype make_vector(int pieces, int piece) {
  MPI_Datatype type;
  CALL(NO_PEER, MPI_Type_vector, pieces, piece, piece + STRIDE_GAP_BYTES, MPI_BYTE, &type);
  return type;
}

static MPI_Datatype cached_vector(int pieces, int piece) {
  struct cached_type *cached = &type_cache[pieces - 1][piece - 1];
  if (!cached->is_made) {
    MPI_Datatype inner = make_vector(pieces, piece);
    CALL(NO_PEER, MPI_Type_create_resized, inner, 0, pieces * (piece + STRIDE_GAP_BYTES),
         &cached->type);
    CALL(NO_PEER, MPI_Type_commit, &cached->type);
    CALL(NO_PEER, MPI_Type_free, &inner);
    cached->is_made = true;
  }
  return cached->type;
}

/* A cached type is always repeated, so a count of 1 tells stride_close that the type is new. */
MPI_Datatype stride_open(int pieces, int piece, int *count) {
  static int64_t opened, next_new_type;
  if (opened++ < next_new_type) {
    int pieces_per_type = pieces > 2 && pieces % 2 == 0 ? 2 : 1;
    *count = pieces / pieces_per_type;
    return cached_vector(pieces_per_type, piece);
  }
  next_new_type = opened + 1 + opened / NEW_TYPE_SLOWDOWN;
  MPI_Datatype type = make_vector(pieces, piece);
  CALL(NO_PEER, MPI_Type_commit, &type);
  *count = 1;
  return type;
}

void stride_close(MPI_Datatype *type, int count) {
  if (count == 1) CALL(NO_PEER, MPI_Type_free, type);
}

void stride_free_cache(void) {
  for (int i = 0; i < 2 * MAX_PIECE_BYTES; i++) {
    struct cached_type *cached = &type_cache[i % 2][i / 2];
    if (cached->is_made) CALL(NO_PEER, MPI_Type_free, &cached->type);
    cached->is_made = false;
  }
}
