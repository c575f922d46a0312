#include "support/parallel_test.hpp"

int main(int argc, char** argv) {
  return modqcd::test::run_parallel_tests(argc, argv);
}
