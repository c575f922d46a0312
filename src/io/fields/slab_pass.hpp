#pragma once

#include <algorithm>
#include <span>
#include <string_view>

#include "base/host_buffer.hpp"
#include "comm/files/slabs.hpp"
#include "io/fields/field_file.hpp"

/// What reading and writing a field have in common.
namespace modqcd::io {

/// Reports the progress through a field. The leader's share stands for all, as they keep in step.
class PassProgress {
 public:
  PassProgress(const Progress& progress, std::string_view stage, const Lattice& lattice,
               const comm::SlabOptions& slabs)
      : progress_(lattice.communicator.is_leader() ? progress : nullptr),
        stage_(stage),
        share_(std::max<SiteIndex>(
                   volume(lattice.extents()) / slabs.unit_sites / lattice.communicator.size(), 1) *
               slabs.unit_sites) {}

  void done(const comm::Run& sites) const {
    if (progress_)
      progress_(stage_, static_cast<double>(sites.end()) / static_cast<double>(share_));
  }

 private:
  Progress progress_;
  std::string_view stage_;
  SiteIndex share_;
};

/// Memory that serves one slab after another.
class SlabBuffer {
 public:
  std::span<std::byte> sized(std::size_t bytes) {
    if (buffer_.size() < bytes) buffer_ = HostBuffer(bytes);
    return buffer_.bytes().first(bytes);
  }

 private:
  HostBuffer buffer_;
};

inline std::span<double> as_reals(std::span<std::byte> records) {
  return {reinterpret_cast<double*>(records.data()), records.size() / sizeof(double)};
}

inline std::span<const double> as_reals(std::span<const std::byte> records) {
  return {reinterpret_cast<const double*>(records.data()), records.size() / sizeof(double)};
}

}  // namespace modqcd::io
