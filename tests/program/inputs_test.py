"""Results of different inputs never meet, and the same inputs in other words always resume."""
import os
import shutil
import subprocess
from pathlib import Path

from damage_test import CHAIN, FLOW, JOB, DamageTest
from harness import ALONE, PROGRAM, SMALL_GAUGE, THREE_GROUPS, Outcome, Running, read_datasets
from plain_formats import change_gauge
from resume_test import TWO_ROW_GAUGE, solves_in

ONLY_FLOW = 'measure={flow={type="flow", step=0.1, times=[0.2]}}'
ONLY_PION = 'measure={pion={type="meson", source="point", quarks=["light", "light"]}}'


class InputsTest(DamageTest):
    def assert_refused(self, outcome: Outcome, *words: str) -> None:
        self.assertEqual(outcome.status, 2, outcome.output + outcome.errors)
        for word in words:
            self.assertIn(word, outcome.errors)


class Mixtures(InputsTest):
    def test_a_gauge_file_that_changes_in_the_middle_only(self) -> None:
        gauge = Path(shutil.copyfile(SMALL_GAUGE, self.directory / "lat.1"))
        gauge.write_bytes(gauge.read_bytes().replace(b"LINK_TRACE", b"LINK_OTHER"))
        self.assert_done(self.run_job(ONLY_FLOW))
        self.assertEqual(self.status(ONLY_FLOW)["files_to_check"], 0)
        gauge.touch()
        self.assertEqual(self.status(ONLY_FLOW)["files_to_check"], 1)
        self.assert_done(self.run_job(ONLY_FLOW, groups=[(4, "-geom 2 1 1 2")]))
        self.assertEqual(self.status(ONLY_FLOW)["files_to_check"], 0)

        before, times = self.result.read_bytes(), gauge.stat()
        change_gauge(gauge, [4, 4, 4, 8], (4, 2, 2, 2))
        os.utime(gauge, ns=(times.st_atime_ns, times.st_mtime_ns))
        for settings in [[ONLY_FLOW], []]:
            outcome = self.run_job(*settings, groups=THREE_GROUPS if settings else ALONE)
            self.assert_refused(outcome, "lat.1.h5 holds results on another gauge field")
            self.assertEqual((solves_in(outcome), self.result.read_bytes()), (0, before))

    def test_a_gauge_file_that_is_replaced_while_the_job_runs(self) -> None:
        for name in ["lat.1", "lat.2", "lat.3", "lat.4"]:
            shutil.copyfile(SMALL_GAUGE, self.directory / name)
        with Running(self.job_arguments("gauge.files=lat.*"), ALONE, self.directory) as job:
            self.assertTrue(job.read_until("to do:"))
            Path(shutil.copyfile(TWO_ROW_GAUGE, self.directory / "new")).rename(
                self.directory / "lat.4")
            self.assertTrue(job.read_until("lat.4 was replaced after the job had started"))
            self.assertEqual(job.process.wait(timeout=60), 2)
        self.assertNotIn("lat.4.h5", self.result_names())

    def test_a_chains_configuration_that_is_replaced(self) -> None:
        self.write_job(CHAIN.replace("hdf5", "nersc").replace("trajectories=2", "trajectories=4"))
        self.assert_done(self.run_job())
        for name, more in [("cfg.2.nersc", FLOW), ("cfg.4.nersc", "hmc.trajectories=6")]:
            stored = self.results / name
            sound = stored.read_bytes()
            change_gauge(stored, [2, 2, 2, 2], (1, 1, 1, 1))
            self.assert_refused(self.run_job(more), name, "not those that the chain stored")
            stored.write_bytes(sound)
        self.assertFalse((self.results / "cfg.6.nersc").exists())
        self.assert_done(self.run_job(FLOW, "hmc.trajectories=6"))

    def test_a_propagator_file_that_is_replaced(self) -> None:
        for mass in [0.5, 0.6]:
            self.assert_done(self.run_job(
                f"output.directory=at{mass}", f"quark.light.mass={mass}",
                f'measure={{keep={{type="store", source="point", quark="light", file="{mass}"}}}}'))
        load = ['quark.light={file="kept"}', ONLY_PION]
        for _ in range(2):
            shutil.copyfile(self.directory / "0.5", self.directory / "kept")
            self.assert_done(self.run_job(*load, groups=[(1, "-modcolor 0"), (1, "-modcolor 1")]))
        shutil.copyfile(self.directory / "0.6", self.directory / "kept")
        for more in [[], [f"measure.{JOB.splitlines()[-1]}"]]:
            self.assert_refused(self.run_job(*load, *more), "from other data than kept has now")

    def test_other_physics_on_another_configuration(self) -> None:
        settings = [FLOW, 'measure.modes={type="eigenvalues", quark="third", count=1}',
                    "quark.third={mass=0.3, m5=1.8, ls=2}", "quark.fourth={mass=0.4, m5=1.8, ls=2}",
                    'measure.keep={type="store", source="point", quark="fourth", file="first"}']
        self.assert_done(self.run_job(*settings))
        shutil.copyfile(self.directory / "lat.1", self.directory / "lat.2")
        settings += ["gauge.files=lat.2", "measure.keep.file=second"]
        for change, words in [
                ("measure.flow.step=0.05", "measure.flow.step was 0.1 and is 0.05"),
                ("quark.third.mass=0.35", "quark.third.mass was 0.3 and is 0.35"),
                ("quark.fourth.mass=0.45", "quark.fourth.mass was 0.4 and is 0.45"),
                ('gauge={start="unit", lattice=[4, 2, 2, 2]}', "on a 2x2x2x2 lattice")]:
            self.assert_refused(self.run_job(*settings, change), "lat.1.h5", words)
        self.assert_done(self.run_job(*settings))

    def test_other_momenta_on_another_configuration(self) -> None:
        def job(name: str, momenta: str, *more: str) -> Outcome:
            return self.run_job(
                f"gauge.files={name}", "source.modes={type='distillation', times=[0], vectors=2}",
                "source.waves={type='plane_wave', gauge_fix='none', "
                "momenta=[[0, 0, 0, 0.5], [1, 0, 0, 0.5]]}",
                f"measure={{phi={{type='elementals', source='modes', momenta={momenta}}}, "
                "vertex={type='vertex', source='waves', quark='light'}}", *more)

        shutil.copyfile(self.directory / "lat.1", self.directory / "lat.2")
        self.assert_done(job("lat.1", "[[0, 0, 0]]"))
        self.assert_refused(job("lat.2", "[[1, 0, 0]]"), "momenta was [[0, 0, 0]] and is [[1, 0")
        for change in ["source.waves.momenta=[[0, 1, 0, 0.5]]", "measure.vertex.pairs=[[0, 1]]"]:
            self.assert_refused(job("lat.2", "[[0, 0, 0]]", change), change.split("=")[0] + " was")
        grown = "[[1, 0, 0], [0, 0, 0]]"
        self.assert_done(job("lat.2", grown))
        words = "/phi/momenta of lat.2 are not those of lat.1"
        self.assertIn(words, self.command("collect", "results", "all.h5").errors)
        self.assert_done(job("lat.*", grown))
        self.assertEqual(self.command("collect", "results", "all.h5").errors, "")

    def test_a_propagator_file_of_other_noise_links_or_boundary_signs(self) -> None:
        noise = "source.noise={type='z2_volume', hits=1, seed=1}"
        self.assert_done(self.run_job(
            noise, "quark.light.boundary=[1, 1, 1, 1]",
            "measure={keep={type='store', source='noise', quark='light', file='kept'}}"))
        load = [noise, "quark.light={file='kept', boundary=[1, 1, 1, 1]}",
                "measure={loop={type='loop', source='noise', quark='light'}}"]
        outcome = self.run_job(*load, "source.noise.time_dilution=1", "output.directory=same")
        self.assert_done(outcome)
        self.assertNotIn("warning", outcome.errors)
        self.assert_done(self.command("convert", "lat.1", "other", "--format", "nersc"))
        for change, words in [("gauge.files=other", "kept was solved on another gauge file"),
                              ("source.noise.seed=2", "kept was solved from the source {seed = 1"),
                              ("quark.light.boundary=[1, 1, 1, -1]", "boundary = [1, 1, 1, 1]")]:
            outcome = self.run_job(*load, change, f"output.directory={change[0]}")
            self.assertIn(words, outcome.errors)

    def test_positions_from_a_source_that_changed(self) -> None:
        def model(table: str) -> list[str]:
            return [f'source={{model={table}, point={{type="point", positions="model"}}}}',
                    ONLY_PION]

        self.assert_done(self.run_job(*model('{type="point", positions={random=2, seed=1}}')))
        self.assert_refused(self.run_job(*model('{type="point", positions={random=2, seed=2}}')),
                            "source.model.positions.seed was 1 and is 2")
        self.assert_refused(
            self.run_job(*model('{type="wall", gauge_fix="none", times={random=2, seed=1}}')),
            "'source/point' had the position", 'source.model.type was "point" and is "wall"')


class Spellings(InputsTest):
    PLAIN = [
        "quark.heavy.b=1.5", "quark.heavy.c=0.5", "quark.light.low_modes.count=1",
        "source.point.smear={width=1, steps=2, links={type='ape', factor=2.5, steps=1}}",
        "source.wall={type='wall', times=[0], gauge_fix='coulomb'}",
        "source.noise={type='z2_volume', hits=1, seed=1}",
        "source.seq={type='sequential', source='point', quarks=['light', 'light'], separation=1}",
        "measure.wall={type='ward', source='wall', quark='heavy'}",
        "measure.loop={type='loop', source='noise', quark='heavy'}",
        "measure.form={type='three_point', source='seq', quark='heavy'}",
        "measure.modes={type='eigenvalues', quark='heavy', count=1}",
        "measure.keep={type='store', source='point', quark='light'}",
        "measure.kaon.ama={tolerance=1e-3, exact=1}"]
    WRITTEN_OUT = [
        "quark.light.boundary=[1, 1, 1.0, -1]", "quark.light.twist=[0, 0, -0.0, 0]",
        "quark.light.b=[1, 1]", "quark.light.c=0.0", "quark.heavy.b=[1.5, 1.5]",
        "quark.heavy.ls=2.0",
        "solver.tolerance=1e-8", "quark.light.low_modes.tolerance=1e-6",
        "quark.light.low_modes.held_by=solve", "source.point.smear.width=1.0",
        "source.point.smear.links.spatial=true", "source.wall.momentum=[0, 0, 0]",
        "source.noise.time_dilution=1", "source.seq.gammas=['g5', 'g5']",
        "measure.pion.gammas=[['g5', 'g5']]", "measure.kaon.momenta=[[0, 0, 0]]",
        "measure.kaon.sink=point", "measure.loop.insertions=all", "measure.modes.operator=even_odd",
        "measure.keep.format=scidac", "measure.keep.precision=64", "measure.keep.layout=chroma"]

    # Each table with only the keys that it needs, and then what the others are by default.
    SMEAR = "{width=1, steps=2}"
    AT_REST = "momenta=[[0, 0, 0]]"
    PAIR = "source='point', quarks=['light', 'light']"
    MORE_KINDS = {
        "quark.z": ("mass=0.5, m5=1.8, ls=2, omega=[1, 0.5]", "omega=[[1, 0], [0.5, 0.0]]",
                    "solver={tolerance=1e-8, slice_tolerance=1e-5, max_iterations=900, batch=1}"),
        "quark.fat": ("mass=0.5, m5=1.8, ls=2, links={type='hyp'}, low_modes={count=4}",
                      "links={type='hyp', steps=1, alpha1=0.75, alpha2=0.6, alpha3=0.3}",
                      "low_modes={count=4, basis=30, max_restarts=100}"),
        "quark.stout": ("mass=0.5, m5=1.8, ls=2, links={type='stout', rho=0.1, steps=1}",
                        "links.spatial=false", "solver={}"),
        "source.two": ("type='point', positions=[[0, 0, 0, 0], [1, 0, 0, 0]]",),
        "source.wall": ("type='wall', times=[0, 1], gauge_fix='coulomb'",
                        "gauge_fix_tolerance=1e-14"),
        "source.noise": (f"type='z2_wall', times=[0], seed=1, smear={SMEAR}",
                         "smear.momentum=[0, 0.0, -0.0]"),
        "source.waves": ("type='plane_wave', momenta=[[0, 0, 0, 0.5]], gauge_fix='landau'",
                         "momenta=[[0.0, -0.0, 0, 0.5]]", "gauge_fix_tolerance=1e-14"),
        "source.seq": (f"type='sequential', {PAIR}, separation=1, baryon='nucleon', flavour='u', "
                       f"sink_smear={SMEAR}", "coherent=1", "momentum=[0, 0, 0]",
                       f"sink_smear=[{SMEAR}, {SMEAR}]", "source=['point', 'point']"),
        "source.modes": ("type='distillation', times=[0], vectors=2, "
                         "links={type='ape', factor=2.5, steps=1}", "links.spatial=true"),
        "measure.pion": (f"type='meson', source='noise', quarks=['z', 'fat'], sink_smear={SMEAR}",
                         f"sink_smear=[{{width=1.0, steps=2, momentum=[0, 0, 0]}}, {SMEAR}]",
                         "source=['noise', 'noise']"),
        "measure.kaon": (f"type='meson', {PAIR}, sink='wall', gauge_fix='coulomb'",
                         "gauge_fix_tolerance=1e-14"),
        "measure.proton": (f"type='baryon', baryon='nucleon', {PAIR}", AT_REST, "sink=point"),
        "measure.pair": (f"type='two_nucleon', {PAIR}", AT_REST, "sink=point"),
        "measure.pions": ("type='two_pion', source='two', quark='light'", AT_REST),
        "measure.form": ("type='three_point', source='seq', quark='light'", AT_REST,
                         "insertions=all"),
        "measure.vector": ("type='conserved_vector', source='point', quark='stout'", AT_REST,
                           "currents=[['x', 'gx'], ['y', 'gy'], ['z', 'gz']]"),
        "measure.mixing": ("type='four_quark', source='wall', quarks=['light', 'light'], "
                           "separations=[1]", "source=['wall', 'wall']"),
        "measure.vertex": ("type='vertex', source='waves', quark='light'", "pairs=[[0, 0]]",
                           "twisted=false"),
        "measure.slope": (f"type='feynman_hellmann', {PAIR}, insertions=['gt']", AT_REST,
                          "flavour=quark", "insertion_momentum=[0, 0, 0]", "gammas=[['g5', 'g5']]"),
        "measure.modes": ("type='eigenvalues', quark='light', count=2", "basis=27",
                          "tolerance=1e-6", "held_by=solve", "max_restarts=100"),
        "measure.distilled": ("type='meson', source='modes', quarks=['light', 'light']", AT_REST,
                              "gammas=[['g5', 'g5']]"),
        "measure.phi": ("type='elementals', source='modes'", AT_REST),
    }

    def assert_resumes_unchanged(self, plain: list[str], written_out: list[str]) -> None:
        self.assert_done(self.run_job(*plain))
        before = {file: file.read_bytes() for file in self.results.glob("*.h5")}
        self.assert_done(self.run_job(*plain, *written_out))
        self.assertEqual({file: file.read_bytes() for file in self.results.glob("*.h5")}, before)

    def test_defaults_may_be_written_out(self) -> None:
        self.assert_resumes_unchanged(self.PLAIN, self.WRITTEN_OUT)

    def test_the_defaults_of_the_other_kinds_too(self) -> None:
        self.assert_resumes_unchanged(
            [f"{name}={{{keys[0]}}}" for name, keys in self.MORE_KINDS.items()],
            [f"{name}.{key}" for name, keys in self.MORE_KINDS.items() for key in keys[1:]]
            + ["solver={slice_tolerance=1e-5, on_failure='stop'}", "gauge.lattice=[2, 2, 2, 2]"])

    def test_the_defaults_of_a_chain_too(self) -> None:
        self.write_job(CHAIN)
        self.assert_resumes_unchanged([FLOW], [
            "hmc.start=cold", "hmc.integrator=omelyan4", "hmc.length=1", "hmc.precision=64"])

    def test_a_difference_is_named(self) -> None:
        self.assert_done(self.run_job())
        for change, words in [
                ("quark.heavy.mass=0.7", "(quark.heavy.mass was 0.8 and is 0.7)"),
                ("quark.light.boundary=[1, 1, 1, 1]", "was [1, 1, 1, -1] and is [1, 1, 1, 1]"),
                ("solver.tolerance=1e-10", "solver.tolerance was 1e-08 and is 1e-10"),
                ("measure.pion.gammas=all", 'gammas was [["g5", "g5"]] and is "all"'),
                ("source.point.smear={width=1, steps=2}", "smear.steps was not given and is 2"),
                (f"measure.pion.sink_smear=[{self.SMEAR}, {self.SMEAR}]",
                 "sink_smear was not given and is {steps = 2, width = 1}"),
                ("source.point.positions=[[0, 0, 0, 0]]", "was [[1, 0, 0, 1]] and is [[0, 0, 0")]:
            self.assert_refused(self.run_job(change), words)


class LargeFolders(InputsTest):
    def test_storing_a_propagator_does_not_list_its_folder(self) -> None:
        strace = ["strace", "-f", "-y", "-e", "trace=getdents64", "-o", self.directory / "calls"]
        if not shutil.which("strace") or subprocess.run([*strace, "true"], check=False).returncode:
            self.skipTest("system calls cannot be traced here")
        settings = ['measure={keep={type="store", source="point", quark="light", '
                    'file="kept/{index}"}}', "source.point.positions={random=3, seed=1}"]
        subprocess.run([*strace, PROGRAM, *self.job_arguments(*settings)], cwd=self.directory,
                       capture_output=True, timeout=120, check=True)
        self.assertEqual(len(list((self.directory / "kept").iterdir())), 3)
        calls = (self.directory / "calls").read_text("utf-8")
        self.assertIn("/kept/.modqcd-", calls)
        self.assertNotIn("/kept>", calls)


class ReadOnly(InputsTest):
    def as_a_reader(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        # Without this capability, root too is bound by the modes of files.
        bound = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"]
        return subprocess.run([*(bound if os.geteuid() == 0 else []), PROGRAM, *arguments],
                              cwd=self.directory, capture_output=True, text=True, timeout=120,
                              check=False)

    def test_commands_that_only_read_need_no_right_to_write(self) -> None:
        self.write_job(JOB + 'keep = { type = "store", source = "point", quark = "light" }\n')
        self.assert_done(self.run_job())
        (self.directory / "lat.1").touch()
        (self.directory / "out").mkdir()
        subprocess.run(["chmod", "-R", "a=rX", self.directory], check=True)
        self.addCleanup(subprocess.run, ["chmod", "-R", "u+w", self.directory], check=True)
        (self.directory / "out").chmod(0o777)
        for arguments, words in [(["status", "job.toml"], "the job is finished"),
                                 (["plan", "job.toml"], "propagators: 2"),
                                 (["collect", "results", "out/all.h5"], "collected 1")]:
            done = self.as_a_reader(*arguments)
            self.assertEqual(done.returncode, 0, done.stderr)
            self.assertIn(words, done.stdout)
        self.assertIn("pion/correlator", read_datasets(self.directory / "out/all.h5"))
        self.assertIn("Permission denied", self.as_a_reader("collect", "results", "all.h5").stderr)

    def test_a_run_still_refuses_before_it_solves(self) -> None:
        outcome = self.run_job(
            'measure.keep={type="store", source="point", quark="light", file="job.toml/kept"}')
        self.assert_refused(outcome, "measure.keep.file cannot write")
        self.assertEqual(solves_in(outcome), 0)
