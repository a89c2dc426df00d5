#pragma once

#include <string_view>
#include <vector>

#include "launcher/command.h"
#include "rmaps/host.h"

// What the launcher reads from Slurm's variables.
namespace halyard::launcher::slurm {

/// The hosts and slots of the allocation that this process is in. Empty if there is none.
std::vector<rmaps::Host> allocation();

/// The place in the tree of a daemon that srun has started: hosts are numbered from 1, in the order of their names.
int node_number();

/// Reads a list such as "a,n[08-10,12],r[1-2]x[1-2]".
Words expand_hosts(std::string_view list);
/// Reads "4(x2),3", which may stand for at most `limit` counts.
std::vector<int> expand_counts(std::string_view list, std::size_t limit);

}  // namespace halyard::launcher::slurm
