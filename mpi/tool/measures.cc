// The performance variables that there are.

#include "mpi/comm/comm.h"
#include "mpi/tool/items.h"

namespace halyard::mpi::tool {
namespace {

std::vector<unsigned> unexpected_by_source(Comm& comm) {
  std::vector<unsigned> lengths(comm.peer_count());
  comm.matcher(pml::Lane::application).for_each_message([&](const pml::Unexpected& message) {
    ++lengths.at(message.source);
  });
  return lengths;
}

std::vector<unsigned> posted_by_source(Comm& comm) {
  std::vector<unsigned> lengths(comm.peer_count());
  comm.matcher(pml::Lane::application).for_each_receive([&](const pml::Posted& receive) {
    if (receive.pattern.source != pml::any_source) ++lengths.at(receive.pattern.source);
  });
  return lengths;
}

std::vector<unsigned> posted_for_any_source(Comm& comm) {
  unsigned length = 0;
  comm.matcher(pml::Lane::application).for_each_receive([&](const pml::Posted& receive) {
    if (receive.pattern.source == pml::any_source) ++length;
  });
  return {length};
}

void add_queues(std::vector<Measure>& list) {
  const auto add = [&](const char* name, const char* help, std::vector<unsigned> (*read)(Comm&)) {
    list.push_back({{.name = name, .help = help, .level = 4, .is_per_comm = true}, MPI_T_PVAR_CLASS_SIZE, {}, read});
  };
  add("pml_ob1_unexpected_msgq_length", "Messages from each rank that have arrived and wait for a receive",
      unexpected_by_source);
  add("pml_ob1_posted_recvq_length", "Receives that name each rank as their source and wait for a message",
      posted_by_source);
  add("pml_ob1_posted_any_source_length", "Receives from MPI_ANY_SOURCE that wait for a message",
      posted_for_any_source);
}

std::vector<Measure> list_measures() {
  std::vector<Measure> list;
  add_queues(list);
  return list;
}

}  // namespace

const std::vector<Measure>& measures() {
  static const auto* const list = new std::vector(list_measures());
  return *list;
}

void freeze_counters() {}

}  // namespace halyard::mpi::tool
