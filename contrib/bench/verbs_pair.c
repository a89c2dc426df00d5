/* Prints the median one-way latency of 2 bytes in microseconds, or with a size, the median bandwidth in MB/s.
   It measures as ib_send_lat and ib_write_bw do: each round trip alone, and a stream from one buffer into one. */

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { round_trips = 5000, bursts = 9, warm_up_bursts = 2, messages_per_burst = 16 };

static int rank;

static int compare(const void* one, const void* other) {
  const double difference = *(const double*)one - *(const double*)other;
  return (difference > 0) - (difference < 0);
}

/* Of the gaps between `count` + 1 times. */
static double median_gap(double* times, int count) {
  for (int i = 0; i < count; ++i) times[i] = times[i + 1] - times[i];
  qsort(times, count, sizeof *times, compare);
  return times[count / 2];
}

static double latency(void) {
  static double times[round_trips + 1];
  char message[2] = {0};
  for (int i = 0; i <= round_trips; ++i) {
    if (rank == 0) {
      times[i] = MPI_Wtime();
      MPI_Send(message, sizeof message, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
    }
    MPI_Recv(message, sizeof message, MPI_BYTE, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (rank == 1) MPI_Send(message, sizeof message, MPI_BYTE, 0, 0, MPI_COMM_WORLD);
  }
  return median_gap(times, round_trips) / 2 * 1e6;
}

static double bandwidth(int size) {
  double times[warm_up_bursts + bursts + 1];
  MPI_Request requests[messages_per_burst];
  /* Like perftest's, it starts a page. */
  char* const buffer = aligned_alloc(4096, size);
  memset(buffer, 1, size);
  for (int burst = 0; burst < warm_up_bursts + bursts; ++burst) {
    times[burst] = MPI_Wtime();
    for (int i = 0; i < messages_per_burst; ++i) {
      if (rank == 0) MPI_Isend(buffer, size, MPI_BYTE, 1, 0, MPI_COMM_WORLD, &requests[i]);
      if (rank == 1) MPI_Irecv(buffer, size, MPI_BYTE, 0, 0, MPI_COMM_WORLD, &requests[i]);
    }
    MPI_Waitall(messages_per_burst, requests, MPI_STATUSES_IGNORE);
    MPI_Barrier(MPI_COMM_WORLD);
  }
  times[warm_up_bursts + bursts] = MPI_Wtime();
  free(buffer);
  return (double)size * messages_per_burst / median_gap(times + warm_up_bursts, bursts) / 1e6;
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const double figure = argc > 1 ? bandwidth(atoi(argv[1])) : latency();
  if (rank == 0) printf("%.2f\n", figure);
  MPI_Finalize();
  return 0;
}
