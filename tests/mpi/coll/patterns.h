#pragma once

// Every algorithm, under its number and name, with the messages that it sends for 12 words a rank and MPI_SUM.

#include <string>
#include <vector>

namespace halyard::test {

struct Settings {
  int segment = 0;
  int fanout = 4;
  int requests = 0;
};

struct Pattern {
  static constexpr int words = 12;

  std::string collective;
  int number;
  std::string name;
  /// The ranks that each rank sends to, with "/" before the next rank's, and "." where it waits between two sends.
  /// After "+" come only rank 0's of six, and the others do the same from where they are.
  std::string sends;
  Settings settings = {};
  int root = 0;

  std::vector<std::string> by_rank() const {
    std::vector<std::string> ranks(1);
    for (const char letter : sends) {
      if (letter == '/') ranks.emplace_back();
      if (letter != '/' && letter != '+') ranks.back() += letter;
    }
    while (sends[0] == '+' && ranks.size() < 6) {
      for (char& to : ranks.emplace_back(std::string(ranks.back()))) {
        if (to != '.') to = to == '5' ? '0' : static_cast<char>(to + 1);
      }
    }
    return ranks;
  }
};

inline const std::vector<Pattern> patterns = {
    {"allgather", 1, "linear", "421/0/0.3/0/0.5/0"},
    {"allgather", 2, "bruck", "+5.4.2"},
    {"allgather", 3, "recursive_doubling", "1.2.3/0.4/01.5/4.5.0/3.1/34.2"},
    {"allgather", 4, "ring", "+1.1.1.1.1"},
    {"allgather", 5, "neighbor", "1.55.11/0.22.00/3.11.33/2.44.22/5.33.55/4.00.44"},
    {"allgather", 6, "two_proc", "1/0"},
    {"allgather", 7, "sparbit", "+4.2.111"},
    {"allgather", 8, "direct-messaging", "+12345"},
    {"allgatherv", 1, "default", "421/0/0.3/0/0.5/0"},
    {"allgatherv", 2, "bruck", "+5.4.2"},
    {"allgatherv", 3, "ring", "+1.1.1.1.1"},
    {"allgatherv", 4, "neighbor", "1.55.11/0.22.00/3.11.33/2.44.22/5.33.55/4.00.44"},
    {"allgatherv", 5, "two_proc", "1/0"},
    {"allgatherv", 6, "sparbit", "+4.2.111"},
    {"allgatherv", 7, "direct-messaging", "+12345"},
    {"allreduce", 1, "basic_linear", "54321/0/0/0/0/0"},
    {"allreduce", 2, "nonoverlapping", "421/0/0.3/2/0.5/4"},
    {"allreduce", 3, "recursive_doubling", "2.4.1/0/0.5.3/2/5.0/4.2"},
    {"allreduce", 4, "ring", "+1.1.1.1.1.1.1.1.1.1"},
    {"allreduce", 5, "segmented_ring", "+1.1.1.1.1.1.1.1.1.1.1.1.1.1.1.1.1.1.1.1", {.segment = 4}},
    {"allreduce", 6, "rabenseifner", "2.4.4.2.1/0/0.5.5.0.3/2/5.0.0.5/4.2.2.4"},
    {"allreduce", 7, "allgather_reduce", "+12345"},
    {"alltoall", 1, "linear", "+12345"},
    {"alltoall", 2, "pairwise", "+1.2.3.4.5"},
    {"alltoall", 3, "modified_bruck", "+1.2.4"},
    {"alltoall", 4, "linear_sync", "+12.34.5", {.requests = 2}},
    {"alltoall", 5, "two_proc", "1/0"},
    {"alltoallv", 1, "basic_linear", "+12345"},
    {"alltoallv", 2, "pairwise", "+1.2.3.4.5"},
    {"barrier", 1, "linear", "54321/0/0/0/0/0"},
    {"barrier", 2, "double_ring", "+1.1"},
    {"barrier", 3, "recursive_doubling", "2.4.1/0/0.5.3/2/5.0/4.2"},
    {"barrier", 4, "bruck", "+1.2.4"},
    {"barrier", 5, "two_proc", "1/0"},
    {"barrier", 6, "tree", "421/0/0.3/2/0.5/4"},
    {"bcast", 1, "basic_linear", "54321/////"},
    {"bcast", 2, "chain", "531/2//4//", {.fanout = 3}},
    {"bcast", 3, "pipeline", "1.1.1/2.2.2/3.3.3/4.4.4/5.5.5/", {.segment = 20}},
    {"bcast", 4, "split_binary_tree", "14.3/32.4/5//5.1/2"},
    {"bcast", 5, "binary_tree", "41.41/32.32///5.5/", {.segment = 24}},
    {"bcast", 6, "binomial", "421//3//5/"},
    {"bcast", 7, "knomial", "321///54//", {.fanout = 3}},
    {"bcast", 8, "scatter_allgather", "421.1.2.3/4/3.1.5/4.5/5.3.1/34.2"},
    {"bcast", 9, "scatter_allgather_ring", "421.1.1.1.1.1/2.2.2.2.2/3.3.3.3.3.3/4.4.4.4.4/5.5.5.5.5.5/"},
    {"exscan", 1, "linear", "1/2/3/4/5/"},
    {"exscan", 2, "recursive_doubling", "1/2.235/3.3.4/4.4.5/5.5/"},
    {"gather", 1, "basic_linear", "/0/0/0/0/0"},
    {"gather", 2, "binomial", "/0/0/2/0/4"},
    {"gather", 3, "linear_sync", "12.34.5/0/0/0/0/0"},
    {"reduce", 1, "linear", "/0/0/0/0/0"},
    {"reduce", 2, "chain", "/0/1/0/0/0"},
    {"reduce", 3, "pipeline", "/0.0.0/1.1.1/2.2.2/3.3.3/44.4", {.segment = 18, .requests = 2}},
    {"reduce", 4, "binary", "/0/1/1/0/4"},
    {"reduce", 5, "binomial", "/0/0/2/0/4"},
    {"reduce", 6, "in-order_binary", "2/0/1/1/0/4", {}, 2},
    {"reduce", 7, "rabenseifner", "2.4/0/0.5.0/2/5.0.0/4.2.0"},
    {"reduce", 8, "knomial", "/0/0/0/0/4"},
    {"reduce_scatter", 1, "non-overlapping", "12345/0/0/2/0/4"},
    {"reduce_scatter", 2, "recursive_halving", "4.2.1/0/5.0.3/2/0.5/2.4"},
    {"reduce_scatter", 3, "ring", "+1.1.1.1.1"},
    {"reduce_scatter", 4, "butterfly", "2.4.1/0/0.5.4/2/5.0.23/4.2"},
    {"reduce_scatter", 5, "pairwise", "+1.2.3.4.5"},
    {"reduce_scatter_block", 1, "basic_linear", "12345/0/0/2/0/4"},
    {"reduce_scatter_block", 2, "recursive_doubling", "2.4.1/0/0.5.3/2/5.0/4.2"},
    {"reduce_scatter_block", 3, "recursive_halving", "4.2.1/0/5.0.3/2/0.5/2.4"},
    {"reduce_scatter_block", 4, "butterfly", "2.4.1/0/0.5.4/2/5.0.23/4.2"},
    {"reduce_scatter_block", 5, "pairwise", "+1.2.3.4.5"},
    {"scan", 1, "linear", "1/2/3/4/5/"},
    {"scan", 2, "recursive_doubling", "124/2.35/3.4/4.5/5/"},
    {"scatter", 1, "basic_linear", "1.2.3.4.5/////"},
    {"scatter", 2, "binomial", "421//3//5/"},
    {"scatter", 3, "linear_nb", "123.45/////", {.requests = 3}},
};

}  // namespace halyard::test
