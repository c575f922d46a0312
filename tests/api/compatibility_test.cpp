// Hosts that were compiled against the first release must work with every later library.

#include <modqcd/modqcd.h>

#include "host_support.hpp"

namespace modqcd::api {
namespace {

// A new member takes its room from `reserved`, so these sizes never change.
#ifdef __LP64__
static_assert(sizeof(modqcd_type) == 12 && sizeof(modqcd_group) == 8);
static_assert(sizeof(modqcd_layout) == 144 && sizeof(modqcd_field) == 104);
static_assert(sizeof(modqcd_session_options) == 96 && sizeof(modqcd_send_options) == 80);
static_assert(sizeof(modqcd_filter) == 88 && sizeof(modqcd_action) == 184);
static_assert(sizeof(modqcd_solver_options) == 88 && sizeof(modqcd_solve_report) == 80);
#if defined(_GLIBCXX_USE_CXX11_ABI) && _GLIBCXX_USE_CXX11_ABI
static_assert(sizeof(RecordType) == 12 && sizeof(GroupId) == 8 && sizeof(Offer) == 192);
static_assert(sizeof(Layout) == 160 && sizeof(FieldInfo) == 144);
static_assert(sizeof(SessionOptions) == 112 && sizeof(SendOptions) == 80);
static_assert(sizeof(Filter) == 128 && sizeof(Action) == 200);
static_assert(sizeof(SolverOptions) == 88 && sizeof(SolveReport) == 80);
#endif
#endif

/// A structure of zeros, but for what a later release might add on one rank.
template <class Structure>
Structure from_later_release(Structure structure = {}) {
  structure.reserved[7] = rank_in() == 2 ? 1 : 0;
  return structure;
}

void expect_refusal(int status, const std::string& words) {
  EXPECT_EQ(status, MODQCD_BAD_INPUT);
  EXPECT_THAT(modqcd_last_error(), HasSubstr(words));
}

TEST(Compatibility, WhatThisReleaseDoesNotKnowIsRefusedAndNotIgnored) {
  modqcd_session* session = nullptr;
  const auto later_options = from_later_release<modqcd_session_options>();
  expect_refusal(modqcd_join(MPI_COMM_WORLD, 0, &later_options, &session),
                 rank_in() == 2 ? "reserved part of the session" : "rank 2 cannot join");
  ASSERT_EQ(modqcd_join(MPI_COMM_WORLD, 0, nullptr, &session), MODQCD_OK);

  modqcd_layout layout;
  ASSERT_EQ(modqcd_split(session, Coordinate{2, 2, 2, 4}.data(), nullptr, &layout), MODQCD_OK);
  const modqcd_field field{"x", {MODQCD_USER, MODQCD_BYTE, 1}, nullptr, 0, {}};
  const auto send = [&](const modqcd_field& what, const modqcd_layout& box,
                        const modqcd_send_options& options) {
    const modqcd_group to{0, 0};
    const std::string records(modqcd_local_sites(&box), 'x');
    return modqcd_send(session, &to, 1, &what, &box, records.data(), records.size(), &options);
  };
  expect_refusal(send(from_later_release(field), layout, {}), "reserved part of the field");
  expect_refusal(send(field, from_later_release(layout), {}), "reserved part of the layout");
  expect_refusal(send(field, layout, from_later_release<modqcd_send_options>()),
                 "reserved part of the options");

  modqcd_filter filter{};
  filter.reserved[0] = 1;
  modqcd_offer* offer = nullptr;
  expect_refusal(modqcd_probe(session, &filter, &offer), "reserved part of the filter");
  EXPECT_EQ(modqcd_finish(session), MODQCD_OK);
}

}  // namespace
}  // namespace modqcd::api
