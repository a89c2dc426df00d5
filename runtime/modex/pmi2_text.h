#pragma once

// The text that travels over PMI2, whose values are short strings in which a `;` silently ends the value.

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/function_ref.h"

namespace halyard::pmi2 {

using Record = std::map<std::string, std::vector<std::byte>, std::less<>>;

/// Pieces of at most `limit` printable characters. The first starts with the length and a checksum of the rest.
std::vector<std::string> encode(const Record& record, std::size_t limit);

/// Asks for the pieces by number. Nothing if there is no first one; throws if the whole is not what `encode` made.
std::optional<Record> decode(FunctionRef<std::optional<std::string>(int piece)> fetch);

/// The ranks on the node of `rank`, ascending. `mapping` is the job attribute PMI_process_mapping.
std::vector<int> ranks_on_node_of(int rank, int job_size, std::string_view mapping);

}  // namespace halyard::pmi2
