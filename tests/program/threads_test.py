"""The program on an MPI that lacks MPI_THREAD_MULTIPLE."""
from harness import SMALL_GAUGE, ProgramTest, launch


class WithoutThreads(ProgramTest):
    def test_a_job_is_refused_before_it_starts(self) -> None:
        outcome = self.run_job(groups=[(1, "-modcolor 0"), (1, "-modcolor 1")])
        self.assertEqual(outcome.status, 1, outcome.errors)
        self.assertEqual(outcome.errors.count("a job needs MPI_THREAD_MULTIPLE"), 1)
        self.assertFalse(self.results.exists())

    def test_a_file_can_be_inspected(self) -> None:
        self.assert_done(launch(["inspect", str(SMALL_GAUGE)], [(2, "")], self.directory, 60))
