/* This stands for a user's own MPI program. Two ranks swap a few messages, and check nothing. */
#include <mpi.h>
#include <stdlib.h>

enum { BYTES = 201 };

int main(int argc, char **argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  for (int step = 0; step < 5; step++) {
    char *out = calloc(1, BYTES);
    char *in = malloc(BYTES);
    MPI_Request request;
    MPI_Irecv(in, BYTES, MPI_BYTE, 1 - rank, 0, MPI_COMM_WORLD, &request);
    MPI_Send(out, BYTES, MPI_BYTE, 1 - rank, 0, MPI_COMM_WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    free(out);
    free(in);
  }
  return MPI_Finalize();
}
