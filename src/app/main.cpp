#include "app/command_line.hpp"
#include "measurements/built_in.hpp"

int main(int argc, char** argv) {
  return modqcd::app::run_command_line(argc, argv, modqcd::built_in_tasks());
}
