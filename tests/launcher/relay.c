/* Every rank sends to all the others for ever, so that each notices when one dies. Each prints its process id first. */
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

int main(void) {
  int rank = 0;
  int size = 0;
  MPI_Init(NULL, NULL);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  for (long round = 0;; ++round) {
    const int step = (int)(round % size);
    MPI_Sendrecv_replace(&round, 1, MPI_LONG, (rank + step) % size, 0, (rank + size - step) % size, 0, MPI_COMM_WORLD,
                         MPI_STATUS_IGNORE);
    if (round == size) printf("%d %d\n", rank, (int)getpid());
    usleep(1000);
  }
}
