/* Makes the mistake that its argument names, with errors fatal. */
#include <mpi.h>
#include <string.h>

int main(int argc, char** argv) {
  static int values[100000];
  const char* mistake = argv[1];
  int rank = 0;

  if (strcmp(mistake, "before_init") == 0) {
    char command[MPI_MAX_INFO_VAL + 1];
    MPI_Errhandler handler = MPI_ERRORS_RETURN;
    MPI_Errhandler_free(&handler);
    MPI_Info_get(MPI_INFO_ENV, "argv", MPI_MAX_INFO_VAL, command, &rank);
    MPI_Info_get_nthkey(MPI_INFO_ENV, -(int)strlen(command), command);
  }
  MPI_Init(&argc, &argv);
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  MPI_Comm_set_name(comm, "solver");
  MPI_Comm_rank(comm, &rank);
  if (strcmp(mistake, "no_communicator") == 0) {
    /* The first error is returned. */
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    MPI_Type_size(MPI_DATATYPE_NULL, &rank);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_ABORT);
    MPI_Group_size(MPI_GROUP_NULL, &rank);
  }
  if (strcmp(mistake, "root") == 0) MPI_Bcast(values, 1, MPI_INT, 7, comm);
  /* The two ranks choose different algorithms. */
  if (strcmp(mistake, "sizes") == 0)
    MPI_Allreduce(MPI_IN_PLACE, values, rank == 0 ? 1 : 100000, MPI_INT, MPI_SUM, comm);
  MPI_Finalize();
  MPI_Barrier(comm);
  return 0;
}
