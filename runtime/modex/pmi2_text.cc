#include "runtime/modex/pmi2_text.h"

#include <algorithm>

#include "runtime/bytes.h"
#include "runtime/error.h"
#include "runtime/modex/support.h"
#include "runtime/words.h"

namespace halyard::pmi2 {
namespace {

constexpr std::size_t number_digits = 8;
constexpr std::size_t head_size = 2 * number_digits;

Error damaged(std::string_view how) {
  return Error("data that came from another rank over PMI2 is damaged: {}", how)
      .note("check that all ranks use the same Halyard");
}

void append_hex(Bytes bytes, std::string& text) {
  constexpr std::string_view digits = "0123456789abcdef";
  for (const std::byte byte : bytes) text += {digits[static_cast<int>(byte) >> 4], digits[static_cast<int>(byte) & 15]};
}

template <class Integer>
Integer hex_number(std::string_view digits) {
  const std::optional<Integer> number = parse_integer<Integer>(digits, 16);
  if (!number) throw damaged(quote(digits) + " is not hexadecimal");
  return *number;
}

std::vector<std::byte> hex_bytes(std::string_view text) {
  std::vector<std::byte> bytes;
  for (std::size_t at = 0; at < text.size(); at += 2)
    bytes.push_back(std::byte{hex_number<std::uint8_t>(text.substr(at, 2))});
  return bytes;
}

/// "KEY:VALUE:" for each entry, both in hexadecimal.
Record parse_entries(std::string_view text) {
  const std::vector<std::string_view> fields = split(text, ":");
  Record record;
  for (std::size_t index = 0; index + 1 < fields.size(); index += 2) {
    const std::vector<std::byte> key = hex_bytes(fields[index]);
    record[std::string(reinterpret_cast<const char*>(key.data()), key.size())] = hex_bytes(fields[index + 1]);
  }
  return record;
}

/// `nodes` nodes from `first_node` on take `ranks_each` consecutive ranks.
struct Block {
  int first_node;
  int nodes;
  int ranks_each;
};

/// "(vector,(0,2,4),(2,1,1))".
std::vector<Block> parse_mapping(std::string_view mapping) {
  const auto malformed = [&] { return Error("the launcher's PMI_process_mapping is malformed: {}", quote(mapping)); };
  std::vector<std::string_view> words = split(mapping, "(,)");
  std::erase(words, "");
  if (words.size() < 4 || words.size() % 3 != 1 || words[0] != "vector" || !mapping.ends_with("))")) throw malformed();
  const auto number = [&](std::size_t index, int least) {
    const std::optional<int> value = parse_integer<int>(words[index]);
    if (!value || *value < least) throw malformed();
    return *value;
  };
  std::vector<Block> blocks;
  for (std::size_t index = 1; index < words.size(); index += 3) {
    blocks.push_back({number(index, 0), number(index + 1, 1), number(index + 2, 1)});
  }
  return blocks;
}

/// The blocks start over until every rank has its node.
void for_each_rank(const std::vector<Block>& blocks, int job_size, FunctionRef<void(int rank, long node)> visit) {
  for (int rank = 0; rank < job_size;) {
    for (const Block& block : blocks) {
      for (long slot = 0; slot < long{block.nodes} * block.ranks_each && rank < job_size; ++slot) {
        visit(rank++, block.first_node + slot / block.ranks_each);
      }
    }
  }
}

}  // namespace

std::vector<std::string> encode(const Record& record, std::size_t limit) {
  std::string entries;
  for (const auto& [key, value] : record) {
    append_hex(std::as_bytes(std::span(key)), entries);
    entries += ':';
    append_hex(value, entries);
    entries += ':';
  }
  const std::string text = format("{:08x}{:08x}{}", entries.size(), portable_hash(entries), entries);
  std::vector<std::string> pieces;
  for (std::size_t at = 0; at < text.size(); at += limit) pieces.push_back(text.substr(at, limit));
  return pieces;
}

std::optional<Record> decode(FunctionRef<std::optional<std::string>(int piece)> fetch) {
  const std::optional<std::string> first = fetch(0);
  if (!first) return std::nullopt;
  if (first->size() < head_size) throw damaged("it is too short");
  const auto length = hex_number<std::uint32_t>(first->substr(0, number_digits));
  const auto checksum = hex_number<std::uint32_t>(first->substr(number_digits, number_digits));

  std::string entries = first->substr(head_size);
  for (int index = 1; entries.size() < length; ++index) {
    const std::string piece = fetch(index).value_or("");
    if (piece.empty()) throw damaged(format("only {} of its {} characters are there", entries.size(), length));
    entries += piece;
  }
  if (entries.size() != length || portable_hash(entries) != checksum) throw damaged("its length or checksum is wrong");
  return parse_entries(entries);
}

std::vector<int> ranks_on_node_of(int rank, int job_size, std::string_view mapping) {
  const std::vector<Block> blocks = parse_mapping(mapping);
  long home = 0;
  for_each_rank(blocks, rank + 1, [&](int /*each*/, long node) { home = node; });
  std::vector<int> ranks;
  for_each_rank(blocks, job_size, [&](int each, long node) {
    if (node == home) ranks.push_back(each);
  });
  return ranks;
}

}  // namespace halyard::pmi2
