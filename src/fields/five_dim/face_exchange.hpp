#pragma once

#include <cstddef>
#include <functional>
#include <memory>

#include "fields/five_dim/checkerboard.hpp"

namespace modqcd {

/// Carries the faces of a Checkerboard to the neighbouring ranks while kernels run. A GPU's faces
/// go straight to MPI if the library says that it can take them and a trial agrees, and through
/// pinned host memory otherwise. All but the two getters is collective.
class FaceExchange {
 public:
  FaceExchange(const Checkerboard& board, std::size_t bytes_per_site);
  FaceExchange(const FaceExchange&) = delete;
  FaceExchange& operator=(const FaceExchange&) = delete;
  ~FaceExchange();

  /// Device memory, by halo site.
  [[nodiscard]] void* outgoing() const;
  [[nodiscard]] void* incoming() const;

  /// Sends what earlier kernels wrote to outgoing(), and fills incoming(). `work(i, n)` launches
  /// piece i of n of the work that hides the wait.
  void exchange_during(const std::function<void(int piece, int pieces)>& work);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace modqcd
