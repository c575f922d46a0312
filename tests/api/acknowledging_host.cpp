// A host of colour 9 that behaves as its arguments say, through the C interface.
//
//   acknowledging_host WHEN [FATE FIELD]
//
// WHEN it acknowledges: "each" field at once, "unseen" without receiving it, all "backwards" at the
// end, "never" despite its promise, or "unpromised" for a host that knows nothing of that. Having
// received the FIELD of that name, it "dies", "leaves" its session, or "holds" it for ever.

#include <modqcd/modqcd.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <string>
#include <vector>

namespace {

void check(int status) {
  if (status == MODQCD_OK) return;
  std::fprintf(stderr, "host: %s\n", modqcd_last_error());
  MPI_Abort(MPI_COMM_WORLD, 3);
}

void receive(modqcd_session* session, const modqcd_offer* offer) {
  modqcd_layout layout;
  check(modqcd_split(session, offer->lattice, nullptr, &layout));
  const modqcd_type type = offer->field.type;
  std::vector<char> records(modqcd_local_sites(&layout) * type.elements * type.element);
  check(modqcd_receive(session, offer, type, &layout, records.data(), records.size()));
}

}  // namespace

int main(int argc, char** argv) {
  int threads = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &threads);
  const std::string when = argv[1];
  const std::string fate = argc > 3 ? argv[2] : "";
  modqcd_session* session = nullptr;
  check(modqcd_join(MPI_COMM_WORLD, 9, nullptr, &session));
  if (when != "unpromised") check(modqcd_promise_acknowledgements(session));
  int rank = 0;
  MPI_Comm_rank(modqcd_communicator(session), &rank);

  std::vector<modqcd_offer*> offers;
  while (true) {
    modqcd_offer* offer = nullptr;
    check(modqcd_wait_for_offer(session, nullptr, &offer));
    if (offer == nullptr) break;
    offers.push_back(offer);
    if (when != "unseen") receive(session, offer);
    if (rank == 0) std::printf("got %s\n", offer->field.name);
    std::fflush(stdout);

    if (!fate.empty() && offer->field.name == std::string(argv[3])) {
      if (fate == "dies") std::raise(SIGKILL);
      if (fate == "leaves") break;
      while (true) pause();
    }
    if (when == "each" || when == "unseen") check(modqcd_acknowledge(session, offer));
  }
  for (auto offer = offers.rbegin(); offer != offers.rend(); ++offer) {
    if (when == "backwards") check(modqcd_acknowledge(session, *offer));
    modqcd_offer_free(*offer);
  }
  check(modqcd_finish(session));
  MPI_Finalize();
}
