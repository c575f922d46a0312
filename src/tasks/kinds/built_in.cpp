#include "tasks/kinds/built_in.hpp"

namespace modqcd {

TaskRegistry built_in_tasks() {
  TaskRegistry registry;
  registry.add(point_source_kind());
  registry.add(meson_kind());
  registry.add(ward_kind());
  registry.add(store_kind());
  return registry;
}

}  // namespace modqcd
