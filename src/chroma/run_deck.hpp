#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "comm/communicator.hpp"
#include "run/layout.hpp"

namespace modqcd::chroma {

/// What one rank was told at its launch.
struct DeckLaunch {
  std::filesystem::path deck;
  /// By default Chroma's XMLDAT, followed by the colour if there are several groups.
  std::optional<std::filesystem::path> output;
  std::filesystem::path directory;  ///< of that default
  LaunchOptions options;
  std::vector<std::string> ignored_flags;
};

/// Each group runs its own deck. Nothing starts unless all decks are sound and pair up. Throws
/// StoppedEarly, once all outputs are closed, if a request to stop has left work undone. Collective
/// over the world.
void run_deck(const DeckLaunch& launch, const comm::Communicator& world);

}  // namespace modqcd::chroma
