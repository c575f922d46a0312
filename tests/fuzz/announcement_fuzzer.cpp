// What leaders tell each other: offers and notes. The input is a number of ranks or groups, and a
// message's body, which gets a valid envelope so that the checksum does not stop it.

#include "base/errors.hpp"
#include "comm/streams/wire.hpp"
#include "fuzz/fuzz_support.hpp"

namespace modqcd::fuzz {
namespace {

void try_offer(comm::MessageReader message, int ranks) {
  const comm::Offer offer = decode_offer(message, ranks);
  const comm::Distribution& field = offer.distribution;
  SiteIndex sites = 0;
  for (const Box& box : field.boxes) {
    sites += field.sites_in(box);
    if (volume(field.lattice) > 4096) continue;
    require(count_sites(field.runs(box)) == field.sites_in(box), "a box's runs hold its sites");
  }
  require(sites == field.sites(), "the boxes hold all sites");
}

void try_note(comm::MessageReader message, int groups) {
  const comm::WaitNote note = decode_note(message, groups);
  require(std::ssize(stuck_with(0, std::vector(groups, note))) <= groups,
          "no group is stuck twice");
}

}  // namespace

void try_input(std::string_view input) {
  if (input.empty()) return;
  const int count = 1 + (input.front() & 3);
  const std::string_view body = input.substr(1);
  comm::MessageWriter writer({});
  body.copy(reinterpret_cast<char*>(writer.extend(body.size())), body.size());
  const std::string sealed = std::move(writer).finish();
  for (const auto read : {try_offer, try_note}) {
    for (const std::string_view message : {input, std::string_view(sealed)}) {
      try {
        read(comm::MessageReader(message), count);
      } catch (const Error&) {
        continue;
      }
    }
  }
}

}  // namespace modqcd::fuzz
