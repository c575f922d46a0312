#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "tasks/task.hpp"

namespace modqcd {

/// The tasks of a job. They find each other's outputs by name.
class TaskGraph {
 public:
  struct Entry {
    std::string name;  ///< also the group of the result file that its datasets go to
    std::unique_ptr<const Task> task;
    TaskDeclaration declaration;
    std::string parameters;  ///< its table in canonical form, without the keys that may grow
  };

  void add(const std::string& name, std::unique_ptr<const Task> task, std::string parameters = {});

  [[nodiscard]] std::optional<int> find(const std::string& name) const;
  [[nodiscard]] int size() const { return static_cast<int>(entries_.size()); }
  [[nodiscard]] const Entry& operator[](int task) const { return entries_[task]; }

 private:
  std::vector<Entry> entries_;
  std::map<std::string, int> numbers_;
};

}  // namespace modqcd
