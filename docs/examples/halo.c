/*
 * Two ranks swap a halo whose size depends on the input. The bug: both send before either receives,
 * which works only while the message is small enough for the transport to buffer.
 */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

static char outgoing[8192], incoming[8192];

static void exchange_halo(int neighbour, int bytes) {
  MPI_Send(outgoing, bytes, MPI_BYTE, neighbour, 0, MPI_COMM_WORLD);
  MPI_Recv(incoming, bytes, MPI_BYTE, neighbour, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv) {
  const char *seed = getenv("SHAKEDOWN_SEED");
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  exchange_halo(1 - rank, (int)((seed == NULL ? 0 : atoll(seed)) % 4600));
  if (rank == 0) puts("converged");
  MPI_Finalize();
  return 0;
}
