"""Placement by cost, the costs that runs store, and what plan predicts from them."""
import json
import shutil
import signal
from pathlib import Path
from typing import Any

import numpy as np

from harness import (ALONE, MPIEXEC, QUICK_JOB, ROOT, SMALL_GAUGE, Launch, Outcome, ProgramTest,
                     Running, launch, read_datasets)

TWO_GROUPS: Launch = [(1, "-modcolor 0"), (1, "-modcolor 1")]
LAYOUT = "--partition front 1 cpus=1 --partition back 1 cpus=1"
ONE_QUARK = ['measure={pion={type="meson", source="point", quarks=["strange", "strange"]}}']
SOLVE = "propagator/strange/point"


class PlacementTest(ProgramTest):
    def plan(self, flags: str, *settings: str) -> Outcome:
        arguments = ["plan", "job.toml", *self.overrides(settings), *flags.split()]
        return launch(arguments, ALONE, self.directory, limit=120)

    def predict(self, flags: str, *settings: str) -> Any:
        outcome = self.plan(flags + " --json", *settings)
        self.assert_done(outcome)
        return json.loads(outcome.output)

    def write_costs(self, seconds: dict[str, float], work: str = "compute") -> None:
        """As if runs on one thread had measured these, and transfers of 1 GB/s."""
        entries = [{"work": work, "task": task, "amount": 1, "seconds": value}
                   for task, value in seconds.items()]
        entries += [{"work": transfer, "task": "", "amount": 1e9, "seconds": 1}
                    for transfer in ["send", "receive"]]
        common = {"gpu": False, "ranks": 1, "threads": 1, "samples": 32}
        (self.results / ".modqcd").mkdir(parents=True, exist_ok=True)
        (self.results / ".modqcd/costs.json").write_text(json.dumps(
            {"version": 1, "lattice": [4, 4, 4, 8], "result_bytes": {},
             "costs": [{**common, **entry} for entry in entries]}), encoding="utf-8")

    def groups_of(self, task: str, directory: str = "results") -> list[int]:
        """Those that ran its steps, in the order in which they ended."""
        timeline = self.directory / directory / ".modqcd/timeline/1.jsonl"
        events = map(json.loads, timeline.read_text(encoding="utf-8").splitlines()[1:])
        return [event["group"] for event in events if event["what"].startswith(task + "[")
                and event["activity"] not in ["send", "receive"]]

    def add_configuration(self, name: str, source: Path = SMALL_GAUGE) -> Path:
        """Each is shifted further in time, so that a mix-up shows. That keeps the header true."""
        header, end, links = source.read_bytes().partition(b"END_HEADER\n")
        cut = len(links) // 8 * len(list((self.directory / "ensemble").iterdir()))
        path = self.directory / "ensemble" / name
        path.write_bytes(header + end + links[cut:] + links[:cut])
        return path

    def add_configurations(self) -> None:
        for name in ["lat.20", "lat.30"]:
            self.add_configuration(name)

    def objects_fetched(self, directory: str = "results") -> int:
        """How many have reached a solver in the background, and were used there."""
        costs = json.loads((self.directory / directory / ".modqcd/costs.json").read_bytes())
        return sum(int(cost["samples"]) for cost in costs["costs"] if cost["work"] == "fetch")

    def assert_same_bits(self, name: str, dataset: str) -> None:
        np.testing.assert_array_equal(read_datasets(self.results / name)[dataset],
                                      read_datasets(self.directory / "roles" / name)[dataset])

    def run_by_role(self, *settings: str) -> None:
        self.assert_done(self.run_job(*settings, "groups.placement=roles",
                                      "output.directory=roles", groups=TWO_GROUPS))


class Short(PlacementTest):
    def test_results_do_not_depend_on_placement_and_plan_uses_the_costs(self) -> None:
        self.add_configuration("lat.20")
        self.assert_done(self.run_job(*ONE_QUARK, groups=TWO_GROUPS))
        self.run_by_role(*ONE_QUARK)
        self.assertEqual((self.objects_fetched(), self.objects_fetched("roles")), (1, 0))
        self.assertEqual(self.groups_of("pion")[0], 1)
        self.assertEqual(self.groups_of("pion", "roles"), [0] * 4)
        self.assert_same_bits("lat.20.h5", "pion/correlator")

        plan = self.predict("--partition front 1 --partition back 1", *ONE_QUARK)
        self.assertEqual((plan["costs"]["source"], plan["costs"]["guessed"]), ("earlier runs", []))
        solving = read_datasets(self.results / "lat.10.h5")["solves/seconds"].sum()
        self.assertGreater(plan["seconds"], solving)
        written = 2 * (self.results / "lat.10.h5").stat().st_size
        self.assertAlmostEqual(plan["disk_bytes"], written, delta=written / 4)

    def test_a_prediction_follows_from_the_costs(self) -> None:
        self.write_costs({SOLVE: 4000, "pion": 0})
        store = 'measure.kept={type="store", source="point", quark="strange", precision=32}'
        plan = self.predict("--configurations 8 --partition front 1 --partition back 1 gpus=2",
                            *ONE_QUARK, store)
        # A GPU counts as 400 cores, and two in a group as 1.9 times one.
        self.assertAlmostEqual(plan["seconds"], 16 * 10 / 1.9, delta=0.1)
        self.assertEqual(plan["gpu_seconds"], 2 * plan["seconds"])
        self.assertAlmostEqual(plan["disk_bytes"], 16 * 512 * 144 * 8, delta=8 * 50_000)
        self.assertIn(SOLVE, plan["costs"]["scaled"])
        self.assertIn("kept", plan["costs"]["guessed"])
        self.assertEqual(plan["recommended"]["partitions"][1]["group_size"], 1)
        self.assertAlmostEqual(plan["recommended"]["seconds"], 8 * 10, delta=0.1)

    def test_a_recommended_group_still_fits_the_lattice(self) -> None:
        self.write_costs({SOLVE: 0, "pion": 4000})
        plan = self.predict("--partition front 2 ranks=4 --partition back 1", *ONE_QUARK,
                            "groups.placement=roles", "source.point.positions=[[0, 0, 0, 0]]")
        # More ranks always pay here, but each needs two sites of 4×4×4×8 in every direction.
        self.assertEqual(plan["recommended"]["partitions"][0]["group_size"], 32)

    def test_a_calibration_writes_nothing(self) -> None:
        store = 'measure.kept={type="store", source="point", quark="strange", file="p.{index}"}'
        before = sorted(self.directory.rglob("*"))
        plan = self.predict(LAYOUT, *ONE_QUARK, store)
        self.assertEqual((plan["costs"]["source"], plan["costs"]["guessed"]),
                         ("calibration", ["kept"]))
        self.assertGreater(plan["seconds"], 0)
        self.assertEqual(sorted(self.directory.rglob("*")), before)

    def test_stored_costs_are_read_or_done_without(self) -> None:
        costs = self.results / ".modqcd/costs.json"
        costs.parent.mkdir(parents=True)
        for version in [1, 2]:
            shutil.copyfile(ROOT / f"tests/data/formats/costs-version-{version}.json", costs)
            self.assertEqual(self.predict(LAYOUT, *ONE_QUARK)["costs"]["guessed"], [])
        costs.write_bytes(costs.read_bytes().replace(b'"ranks":1', b'"ranks":3', 1))
        self.assertEqual(self.plan(LAYOUT + " --costs results").status, 2)
        outcome = self.run_job("measure={}")
        self.assert_done(outcome)
        self.assertIn("costs.json: it is damaged", outcome.errors)
        self.assert_done(self.plan(LAYOUT + " --costs results"))

    def test_the_solves_of_distillation_are_counted(self) -> None:
        modes = 'source.point={type="distillation", times=[0, 4], vectors=5}'
        self.assertEqual(self.predict("", *ONE_QUARK, modes)["solves"], 2 * 4 * 5)

    def test_a_multigrid_on_a_gpu_is_sized_as_it_was_measured(self) -> None:
        self.write_costs({SOLVE: 1})
        plan = self.predict("--partition booster 1 gpus=1", *ONE_QUARK,
                            'gauge={start="unit", lattice=[24, 24, 24, 48]}',
                            "quark.strange={mass=0.001, m5=1.8, ls=12, b=1.5, c=0.5}")
        gpu = plan["partitions"][0]
        self.assertAlmostEqual(gpu["peak_bytes"] / 2**30, 52.4, delta=5.24)
        self.assertGreater(gpu["most_device_bytes"], gpu["peak_bytes"])

    def test_an_unknown_placement_is_refused(self) -> None:
        outcome = self.plan("", "groups.placement=cost")
        self.assertEqual(outcome.status, 2)
        self.assertIn("groups.placement", outcome.errors)

    def test_the_documented_campaign(self) -> None:
        shutil.copyfile(ROOT / "docs/campaign/job.toml", self.directory / "job.toml")
        shutil.copyfile(ROOT / "docs/campaign/costs.json", self.directory / "costs.json")
        plan = self.predict("--costs costs.json --partition booster 2 gpus=4 gpu-memory=80")
        self.assertEqual(plan["costs"]["guessed"], [])


class Long(PlacementTest):
    def test_a_contraction_group_fixes_the_next_gauge(self) -> None:
        self.add_configurations()
        wall = 'source.point={type="wall", times=[0, 4], gauge_fix="coulomb"}'
        self.write_costs({SOLVE: 100, "gauge/coulomb": 10})
        self.assert_done(self.run_job(*ONE_QUARK, wall, groups=TWO_GROUPS))
        self.run_by_role(*ONE_QUARK, wall)
        self.assertIn(0, self.groups_of("gauge/coulomb"))
        self.assertEqual(self.groups_of("gauge/coulomb", "roles"), [1, 1, 1])
        self.assert_same_bits("lat.30.h5", "pion/correlator")

    def test_low_modes_are_loaded_but_not_computed_in_a_contraction_group(self) -> None:
        self.add_configurations()
        task = "gauge/low_modes/strange"
        sloppy = [*ONE_QUARK, "measure.pion.ama={iterations=5, exact=1}",
                  'quark.strange.low_modes={count=2, tolerance=1e-3, directory="modes"}']
        self.assert_done(self.run_job(*sloppy, "output.directory=first", groups=TWO_GROUPS))
        self.assertEqual(self.groups_of(task, "first"), [1, 1, 1])
        self.write_costs({task: 0.01}, work="file")
        self.assert_done(self.run_job(*sloppy, groups=[(2, "-modcolor 0"), (1, "-modcolor 1")]))
        self.run_by_role(*sloppy)
        self.assertIn(0, self.groups_of(task))
        self.assert_same_bits("lat.30.h5", "pion/sloppy/correlator")

    def test_modes_reach_several_solver_groups_during_their_solves(self) -> None:
        self.add_configurations()
        sloppy = [*ONE_QUARK, "source.point.positions={random=4, seed=1}",
                  "measure.pion.ama={tolerance=1e-4, exact=1}",
                  'quark.strange.low_modes={count=20, tolerance=1e-2, directory="modes"}']
        solvers: Launch = [(4, "-modcolor 1 --group-size 2 -geom 1 1 1 2")]
        self.assert_done(self.run_job(*sloppy, "groups.placement=roles", "output.directory=roles",
                                      groups=[(1, "-modcolor 0"), *solvers], limit=600))
        self.write_costs({SOLVE: 100})
        self.assert_done(self.run_job(*sloppy, groups=[(2, "-modcolor 0 -geom 2 1 1 1"), *solvers],
                                      limit=600))
        self.assertGreater(self.objects_fetched(), 16, "no whole set of modes was sent ahead")
        for name in ["lat.20.h5", "lat.30.h5"]:
            found, wanted = (read_datasets(self.directory / folder / name)
                             for folder in ["results", "roles"])
            np.testing.assert_array_equal(found["solves/true_residual"],
                                          wanted["solves/true_residual"])

    def test_a_stop_or_a_kill_loses_nothing_while_links_are_held_ahead(self) -> None:
        self.add_configurations()
        self.add_configuration("lat.40")
        job = [*ONE_QUARK, "source.point.positions={random=6, seed=1}"]
        self.run_by_role(*job)
        for is_killed in [False, True]:
            with Running(self.job_arguments(*job), TWO_GROUPS, self.directory) as run:
                # The next links are fetched before the second solve.
                self.assertTrue(run.read_until("iterations") and run.read_until("iterations"))
                if not is_killed:
                    run.process.send_signal(signal.SIGUSR1)
                    self.assertEqual(run.ending().status, 75)
        self.assert_done(self.run_job(*job, groups=TWO_GROUPS))
        for name in self.result_names():
            self.assert_same_bits(name, "pion/correlator")
        self.assertEqual(len(self.result_names()), 4)

    def test_a_single_group_makes_guesses_in_the_middle_of_a_load(self) -> None:
        self.add_configurations()
        held = [*ONE_QUARK, "source.point.positions={random=3, seed=1}",
                "solver.tolerance=0.5",  # so that a solve is far shorter than a load
                'quark.strange.low_modes={count=48, tolerance=1e-2, held_by="contract", '
                'directory="modes"}']
        self.assert_done(self.run_job(*held, "output.directory=first"))
        outcome = self.run_job(*held, groups=TWO_GROUPS)
        self.assert_done(outcome)
        self.run_by_role(*held)
        self.assertGreater(len(self.groups_of("gauge/low_modes/strange")), 3, "no load paused")
        self.assertEqual(outcome.output.count("loaded"), 3)
        self.assert_same_bits("lat.30.h5", "pion/correlator")

    def test_a_contraction_group_loads_the_multigrid(self) -> None:
        self.add_configurations()
        multigrid = [*ONE_QUARK, 'quark.strange.multigrid={basis=4, count=4, directory="set-ups"}']
        self.assert_done(self.run_job(*multigrid, "output.directory=roles"))
        self.assert_done(self.run_job(*multigrid, groups=[(2, "-modcolor 0"), (1, "-modcolor 1")]))
        self.assertIn(0, self.groups_of("multigrid/strange"))
        self.assert_same_bits("lat.30.h5", "pion/correlator")

    def test_a_run_stops_at_its_tail_and_the_next_solves_nothing(self) -> None:
        self.write_job(QUICK_JOB + '[measure.flow]\ntype = "flow"\nstep = 0.01\ntimes = [10.0]\n')
        settings = ["source.point.positions=[[0, 0, 0, 0]]", "groups={io=[0], contract=[1]}"]
        self.write_costs({"flow": 3600})
        stopped = launch([*self.job_arguments(*settings), "--longest-tail", "0:10:00"],
                         [*TWO_GROUPS, (1, "-modcolor 2")], self.directory, 300)
        self.assertEqual(stopped.status, 75, stopped.output + stopped.errors)
        self.assertIn("all solves are done", stopped.errors)
        finished = self.run_job(*settings, limit=300)
        self.assert_done(finished)
        self.assertIn("0 of 2 propagators", finished.output)

    def test_a_large_job_is_calibrated_on_a_small_lattice(self) -> None:
        plan = self.predict(LAYOUT, *ONE_QUARK, "source.point.positions=[[20, 20, 20, 3]]",
                            'gauge={start="unit", lattice=[24, 24, 24, 8]}')
        self.assertIn("4x4x4x8", plan["costs"]["origin"])
        self.assertEqual(plan["costs"]["guessed"], [])

    def test_the_benchmark_gives_the_same_results_split_and_in_one_group(self) -> None:
        loads = ["mesons", "store", "charm", "sloppy", "walls", "nucleons", "fields"]
        arguments = ("bench pipeline --json --lattice 4 4 4 4 --ls 2 --mass 0.8 --sources 2 "
                     "--configurations 2 --modes 2 --repeats 1").split()
        outcome = launch([*arguments, "--launcher", MPIEXEC, "--load", *loads], ALONE,
                         self.directory, limit=1500)
        self.assert_done(outcome)
        figures = json.loads(outcome.output)
        for load in loads:
            self.assertLess(figures[load + "_largest_difference"], 1e-6, load)
            for run in [load + "_single_1", load + "_split_1"]:
                self.assertGreater(figures[run + "_replayed_seconds"], 0)
                self.assertTrue(0 < figures[run + "_solving_fraction"] < 1)
                self.assertGreater(figures[run + "_peak_bytes"], 4**4 * 144 * 16)  # a propagator
        self.assertEqual(list(self.directory.glob("modqcd-pipeline*")), [])
