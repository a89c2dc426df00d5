/* member [abort|exit|return RANK CODE]: says where it stands in its job, unless RANK ends early and the others wait. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(int argc, char** argv) {
  int rank = 0;
  int size = 0;
  int neighbours = 0;
  int sum = 0;
  MPI_Comm host = MPI_COMM_NULL;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  const int is_chosen = argc == 4 && (strcmp(argv[2], "all") == 0 || atoi(argv[2]) == rank);
  const int code = is_chosen ? atoi(argv[3]) : 0;
  if (is_chosen && strcmp(argv[1], "abort") == 0) MPI_Abort(MPI_COMM_WORLD, code);
  if (is_chosen && strcmp(argv[1], "exit") == 0) return code;

  MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
  MPI_Comm_size(host, &neighbours);
  MPI_Comm_free(&host);
  printf("rank %d of %d, %d sharing memory, sum %d\n", rank, size, neighbours, sum);
  MPI_Finalize();
  return code;
}
