// The performance variables that there are.

#include "mpi/coll/tuned/forcing.h"
#include "mpi/comm/comm.h"
#include "mpi/tool/items.h"
#include "transport/pml/statistics.h"

namespace halyard::mpi::tool {
namespace {

Measure& add_measure(std::vector<Measure>& list, std::string_view name, int variable_class, std::string_view help) {
  const Item item{std::string(name), std::string(help), tuner_level};
  return list.emplace_back(Measure{item, variable_class});
}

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
    Measure& measure = add_measure(list, name, MPI_T_PVAR_CLASS_SIZE, help);
    measure.is_per_comm = true;
    measure.read_sizes = read;
  };
  add("pml_ob1_unexpected_msgq_length", "Messages from each rank that have arrived and wait for a receive",
      unexpected_by_source);
  add("pml_ob1_posted_recvq_length", "Receives that name each rank as their source and wait for a message",
      posted_by_source);
  add("pml_ob1_posted_any_source_length", "Receives from MPI_ANY_SOURCE that wait for a message",
      posted_for_any_source);
}

void add_traffic(std::vector<Measure>& list) {
  for (const std::string_view transport : pml::transport_names()) {
    const auto add = [&](std::string_view unit, std::string_view what, std::uint64_t pml::Sent::*count) {
      add_measure(list, halyard::format("btl_{}_{}_sent", transport, unit), MPI_T_PVAR_CLASS_COUNTER,
                  halyard::format("{} that this rank has sent by the transport {}", what, transport))
          .read = [=] { return pml::sent_by(transport).*count; };
    };
    add("messages", "Messages", &pml::Sent::messages);
    add("bytes", "Bytes of messages", &pml::Sent::bytes);
  }
}

void add_algorithms(std::vector<Measure>& list) {
  for (const coll::tuned::CollectiveEntry& collective : coll::tuned::collectives()) {
    if (collective.algorithms.empty()) continue;
    const std::string forcing = coll::tuned::forcing_name(collective);
    Measure& measure = add_measure(
        list, forcing + "_used", MPI_T_PVAR_CLASS_STATE,
        halyard::format("The tuned algorithm in this rank's latest {}; 0 if none served it", collective.name));
    measure.enumeration = item_at(controls(), index_named(controls(), forcing)).enumeration;
    measure.read = [id = collective.id] { return coll::tuned::algorithm_used(id); };
  }
}

std::vector<Measure> list_measures() {
  std::vector<Measure> list;
  add_traffic(list);
  add_algorithms(list);
  add_queues(list);
  return list;
}

std::vector<Measure>& all_measures() {
  static auto* const list = new std::vector(list_measures());
  return *list;
}

}  // namespace

const std::vector<Measure>& measures() { return all_measures(); }

void freeze_counters() {
  for (Measure& measure : all_measures()) {
    if (measure.variable_class == MPI_T_PVAR_CLASS_COUNTER) measure.read = [last = measure.read()] { return last; };
  }
}

}  // namespace halyard::mpi::tool
