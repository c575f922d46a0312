"""Ten times the job costs about ten times the time, and no more memory than its plan says."""
import json
import shutil
import subprocess
import sys
from dataclasses import dataclass

from harness import ALONE, ProgramTest, command_line, launch

# A factor on processor time, which a busy machine changes far less than the clock's.
TEN_AND_NOISE = 15

# A small process of its own, since a child's peak memory starts from its parent's.
METER = """
import resource, subprocess, sys
subprocess.check_call(sys.argv[1:])
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss)
"""


@dataclass
class Cost:
    seconds: float  # of all processes
    memory: int  # the peak of the largest process
    planned: int  # for the largest rank, with one solver group


class Growth(ProgramTest):
    def cost(self, *settings: str, sources: int = 1, solver_groups: int = 1) -> Cost:
        shutil.rmtree(self.results, ignore_errors=True)
        arguments = self.job_arguments(f"source.point.positions={{random={sources}, seed=1}}",
                                       *settings)
        groups = [(1, "-modcolor 0"), (solver_groups, "-modcolor 1 --group-size 1")]
        seconds, kilobytes = subprocess.check_output(
            [sys.executable, "-Sc", METER, "timeout", "600", *command_line(arguments, groups)],
            cwd=self.directory, stdin=subprocess.DEVNULL).split()[-2:]
        plan = launch(["plan", *arguments[1:], "--group-size", "1", "--json"], ALONE,
                      self.directory, limit=60)
        roles = json.loads(plan.output)["group_sizes"][0]["bytes_per_rank"]
        cost = Cost(float(seconds), 1024 * int(kilobytes),
                    max(roles["solve"], roles["contract"] + roles["io"]))
        print(cost)
        return cost

    def assert_in_proportion(self, small: Cost, large: Cost, for_groups: float = 0) -> None:
        """The large jobs move over 100 MB of propagators, so a leak of those would show."""
        self.assertLess(large.seconds, TEN_AND_NOISE * small.seconds)
        allowance = 1.2 * (large.planned - small.planned + for_groups) + 10e6
        self.assertLess(large.memory, small.memory + allowance)

    def test_configurations(self) -> None:
        for number in range(11, 40):
            self.add_configuration(f"lat.{number}")
        self.assert_in_proportion(self.cost('gauge.files=["ensemble/lat.?0"]', sources=2),
                                  self.cost(sources=2))

    def test_sources_and_groups(self) -> None:
        small = self.cost(sources=6)
        self.assert_in_proportion(small, self.cost(sources=60))
        # Each further solver group gets room for two propagators, and MPI's shared memory.
        self.assert_in_proportion(small, self.cost(sources=60, solver_groups=10),
                                  for_groups=9 * (2 * 512 * 144 * 16 + (4 << 20)))

    def test_volume(self) -> None:
        small, large = (self.cost(f'gauge={{start="unit", lattice=[4, 4, 4, {times}]}}', sources=3)
                        for times in (8, 80))
        self.assert_in_proportion(small, large)
