#pragma once

#include <any>
#include <optional>
#include <string>

#include "chroma/pairing.hpp"
#include "chroma/records.hpp"
#include "comm/streams/streams.hpp"
#include "fields/field.hpp"

namespace modqcd::chroma {

/// Carries out one group's sends and receives, in the order of its deck. A field travels with its
/// record as the stream's metadata, and its file XML as the attachment. All calls are collective.
/// A request to stop ends a wait for another group with StoppedEarly.
class Exchange {
 public:
  /// Collective over the world.
  void connect(const comm::Groups& groups, const Pairing& pairing);

  /// Returns once the field is packed; it travels while the deck goes on.
  void send(const Transfer& transfer, const Field& field, const Header& header);

  struct Arrival {
    int colour;
    std::string id;  ///< in the sender's deck
    std::any field;
    Header header;
  };
  Arrival receive(const Transfer& transfer, const Lattice& lattice);

  /// Waits until the other groups have finished too, and declines any field that is left over.
  void finish();

 private:
  std::optional<comm::Groups> groups_;
  std::optional<comm::Streams> streams_;
  Queues queues_;
  std::size_t received_ = 0;
};

}  // namespace modqcd::chroma
