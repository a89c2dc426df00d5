/* The job that `launch` starts: each rank talks to its two neighbours. With an argument it then prints its memory. */
#include <mpi.h>
#include <stdio.h>

int main(int argc, char** argv) {
  int rank = 0;
  int size = 0;
  int token = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  MPI_Sendrecv(&rank, 1, MPI_INT, (rank + 1) % size, 0, &token, 1, MPI_INT, (rank + size - 1) % size, 0, MPI_COMM_WORLD,
               MPI_STATUS_IGNORE);
  FILE* status = argc > 1 ? fopen("/proc/self/status", "r") : NULL;
  for (char line[256]; status != NULL && fgets(line, sizeof line, status) != NULL;) {
    long kib = 0;
    if (sscanf(line, "RssAnon: %ld", &kib) == 1) printf("rank_KiB %ld\n", kib);
  }
  MPI_Finalize();
  return token == (rank + size - 1) % size ? 0 : 1;
}
