/* MPI_T before MPI_Init and after MPI_Finalize. It sets `btl` to its argument, and prints the control variables. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPECT(code, call) expect(code, call, #call)
#define OK(call) EXPECT(MPI_SUCCESS, call)

static void expect(int wanted, int found, const char* call) {
  if (found == wanted) return;
  fprintf(stderr, "%s gave %d, not %d\n", call, found, wanted);
  exit(1);
}

static MPI_T_cvar_handle control(const char* name) {
  int index = 0;
  MPI_T_cvar_handle handle = MPI_T_CVAR_HANDLE_NULL;
  OK(MPI_T_cvar_get_index(name, &index));
  OK(MPI_T_cvar_handle_alloc(index, NULL, &handle, NULL));
  return handle;
}

static void print_controls(void) {
  int total = 0;
  OK(MPI_T_cvar_get_num(&total));
  for (int index = 0; index < total; ++index) {
    char name[100];
    int length = sizeof name;
    OK(MPI_T_cvar_get_info(index, name, &length, NULL, NULL, NULL, NULL, NULL, NULL, NULL));
    puts(name);
  }
}

int main(int argc, char** argv) {
  int number = 0;
  EXPECT(MPI_T_ERR_NOT_INITIALIZED, MPI_T_cvar_get_num(&number));
  EXPECT(MPI_T_ERR_NOT_INITIALIZED, MPI_T_finalize());
  EXPECT(MPI_T_ERR_INVALID, MPI_T_init_thread(-5, &number));
  OK(MPI_T_init_thread(MPI_THREAD_SINGLE, &number));

  char text[2048] = "";
  const unsigned long limit = 12345;
  MPI_T_cvar_handle btl = control("btl");
  EXPECT(MPI_T_ERR_INVALID, MPI_T_cvar_write(btl, "self,^sm"));
  OK(MPI_T_cvar_write(btl, "sm"));
  OK(MPI_T_cvar_write(btl, argv[1]));
  OK(MPI_T_cvar_write(control("btl_self_eager_limit"), &limit));
  EXPECT(MPI_T_ERR_CVAR_SET_NEVER, MPI_T_cvar_write(control("mca_base_param_files"), "file"));

  /* What was written outlasts the interface, and its handles do not. */
  OK(MPI_T_finalize());
  OK(MPI_T_init_thread(MPI_THREAD_SINGLE, &number));
  EXPECT(MPI_T_ERR_INVALID_HANDLE, MPI_T_cvar_read(btl, text));

  MPI_Comm world = MPI_COMM_WORLD;
  MPI_T_pvar_session session = MPI_T_PVAR_SESSION_NULL;
  MPI_T_pvar_handle bytes = MPI_T_PVAR_HANDLE_NULL;
  MPI_T_pvar_handle queue = MPI_T_PVAR_HANDLE_NULL;
  OK(MPI_T_pvar_session_create(&session));
  OK(MPI_T_pvar_get_index("btl_self_bytes_sent", MPI_T_PVAR_CLASS_COUNTER, &number));
  OK(MPI_T_pvar_handle_alloc(session, number, NULL, &bytes, NULL));
  OK(MPI_T_pvar_start(session, bytes));
  OK(MPI_T_pvar_get_index("pml_ob1_posted_any_source_length", MPI_T_PVAR_CLASS_SIZE, &number));
  EXPECT(MPI_T_ERR_NOT_ACCESSIBLE, MPI_T_pvar_handle_alloc(session, number, &world, &queue, NULL));

  MPI_Init(&argc, &argv);
  OK(MPI_T_pvar_handle_alloc(session, number, &world, &queue, NULL));
  EXPECT(MPI_T_ERR_CVAR_SET_NEVER, MPI_T_cvar_write(control("btl"), "self"));
  MPI_T_event_registration registration = NULL;
  OK(MPI_T_event_get_index("pml_ob1_unexpected_remove", &number));
  OK(MPI_T_event_handle_alloc(number, &world, MPI_INFO_NULL, &registration));
  int rank = 0;
  MPI_Comm_rank(world, &rank);
  MPI_Send(text, 77, MPI_CHAR, rank, 0, world);
  MPI_Finalize();

  unsigned long long sent = 0;
  unsigned long limit_now = 0;
  OK(MPI_T_pvar_read(session, bytes, &sent));
  EXPECT(77, (int)sent);
  EXPECT(MPI_T_ERR_NOT_ACCESSIBLE, MPI_T_pvar_read(session, queue, &number));
  OK(MPI_T_cvar_read(control("btl"), text));
  EXPECT(0, strcmp(text, argv[1]));
  OK(MPI_T_cvar_read(control("btl_self_eager_limit"), &limit_now));
  EXPECT(1, limit_now == limit);
  EXPECT(MPI_T_ERR_CVAR_SET_NEVER, MPI_T_cvar_write(control("btl_self_eager_limit"), &limit));
  if (rank == 0) print_controls();
  OK(MPI_T_finalize());
  EXPECT(MPI_T_ERR_NOT_INITIALIZED, MPI_T_pvar_read(session, bytes, &sent));
  return 0;
}
