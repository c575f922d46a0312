"""Site profiles, and what the scripts of 'modqcd plan' do. srun and the program are stand-ins."""
import json
import shlex
import shutil
import unittest

from harness import ALONE, QUICK_JOB, ROOT, Outcome, launch
from sbatch_test import BOTH_PARTITIONS, SAMPLE_SITE, ScriptTest

# It prints its options, and runs each component once.
SRUN = """\
echo "srun $*"
echo "memory: ${!SLURM_MEM_PER_*}."
for word; do [[ $word != component_* ]] || bash -c "$word" || exit; done
"""
PROGRAM = """\
[[ $1 != --version ]] || exit
echo "ran in $PWD: ${*:3}: KIND=$KIND PSP_CUDA=$PSP_CUDA MODQCD_BIND=$MODQCD_BIND"
cp "$2" seen.toml
"""
LARGE_LATTICE = "--set 'gauge={start=\"unit\", lattice=[96, 96, 96, 192]}'"


class SiteTest(ScriptTest):
    def setUp(self) -> None:
        super().setUp()
        shutil.copyfile(SAMPLE_SITE, self.directory / "site.toml")
        for name, text in [("srun", SRUN), ("lfs", 'echo "lfs $*"'), ("stand-in", PROGRAM)]:
            self.add_tool(name, text)
        self.environment["SLURM_JOB_ID"] = "7"

    def planned(self, options: str) -> str:
        self.assert_done(self.plan(options))
        return self.script.read_text(encoding="utf-8")

    def run_script(self) -> Outcome:
        """From another directory."""
        outcome = self.shell("env", "--chdir=/", "bash", str(self.script))
        self.assert_done(outcome)
        return outcome

    def assert_refused(self, options: str, cause: str) -> None:
        outcome = self.plan(options)
        self.assertEqual(outcome.status, 2)
        self.assertEqual(outcome.errors.count("modqcd: "), 1, outcome.errors)
        self.assertIn(cause, outcome.errors)
        self.assertFalse(self.script.exists())


class Profiles(SiteTest):
    def test_each_partition_gets_its_own_settings(self) -> None:
        script = self.planned("--site site.toml --partition cpu 1 program=tools/stand-in "
                              "--partition gpu 1 program=stand-in")
        cpu, gpu = script.split("\ncd ")[0].split("#SBATCH hetjob\n")
        self.assertIn("#SBATCH --constraint=big --nodes=1 --ntasks-per-node=2 --cpus-per-task=2\n",
                      cpu)
        self.assertEqual(gpu, "#SBATCH --partition=booster --nodes=1 --ntasks-per-node=2 "
                              "--gres=gpu:2 --exclusive\n"
                              "#SBATCH --account=lattice\n#SBATCH --comment=solvers\n")
        self.assertIn(f"exec '{self.directory}/tools/stand-in' run", script)

        self.environment["SLURM_MEM_PER_CPU"] = "512"
        lines = self.run_script().output.splitlines()
        self.assertEqual([line.split(" on ")[0] for line in lines], [
            f"lfs setstripe -E 256M -c 1 -E -1 -c 4 {self.results}",
            "srun --mpi=pspmix --kill-on-bad-exit --export=ALL --nodes=1 --ntasks-per-node=2 "
            "--cpus-per-task=2 --cpu-bind=none bash -c component_0 : "
            "--nodes=1 --ntasks-per-node=2 --distribution=block bash -c component_1",
            "memory: .",
            "module load GCC cpu-stack",
            f"ran in {self.directory}: -modcolor 0: KIND=it's a CPU PSP_CUDA= MODQCD_BIND=none",
            "xenv -L gpu-stack",
            f"ran in {self.directory}: -modcolor 1 --group-size 2 -geom 1 1 1 2: "
            "KIND=GPU PSP_CUDA=1 MODQCD_BIND="])

    def test_the_command_line_overrides_it(self) -> None:
        script = self.planned(
            "--site site.toml --account mine --stripes 0 --partition cpu 1 partition=devel ranks=1 "
            "modules= environment=KIND=mine binding=auto program=stand-in")
        for words in ["--partition=devel --constraint=big", "--ntasks-per-node=1",
                      "--account=mine"]:
            self.assertIn(words, script)
        output = self.run_script().output
        self.assertIn("KIND=mine PSP_CUDA= MODQCD_BIND=\n", output)
        self.assertNotRegex(output, "lfs|module|--cpu-bind")

    def test_the_doctor_is_launched_like_the_job(self) -> None:
        self.add_tool("stand-in", '[[ $1 == --version ]] || echo "ran $* with KIND=$KIND"')
        script = self.planned("--site site.toml --doctor --time 0:03:00 "
                              "--partition gpu 1 program=stand-in")
        self.assertNotRegex(script, "requeue|--signal")
        self.assertIn(f"ran doctor --directory {self.results} -modcolor 0 --group-size 2 "
                      "-geom 1 1 1 2 with KIND=GPU\n", self.run_script().output)

    def test_the_doctor_may_be_given_longer(self) -> None:
        nodes = "--partition cpu 1 program=stand-in "
        self.assertIn(" --time-limit '0:05:00' ",
                      self.planned(nodes + "--doctor --time-limit 0:05:00"))
        self.script.unlink()
        for options, cause in [("--time-limit 0:05:00", "requires --doctor"),
                               ("--doctor --time-limit 0:00:05", "at least 0:00:20"),
                               ("--doctor --time-limit 0:05:00 --time 0:03:00", "must be longer")]:
            with self.subTest(options):
                self.assert_refused(nodes + options, cause)

    def test_the_sites_plug_in_beats_all_but_the_flag(self) -> None:
        for options, wanted in [("", "pmi_of_site"), ("--site site.toml", "pmi_of_site"),
                                ("--site site.toml --mpi pmi2", "pmi2")]:
            self.planned(options + " --partition cpu 1 program=stand-in")
            self.environment["SLURM_MPI_TYPE"] = "pmi_of_site"
            self.assertIn(f"srun --mpi={wanted} ", self.run_script().output)

    def test_a_profile_saved_on_windows_gives_the_same_script(self) -> None:
        clean = self.planned("--site site.toml " + BOTH_PARTITIONS)
        text = SAMPLE_SITE.read_bytes().replace(b"\n", b"\r\n")
        (self.directory / "site.toml").write_bytes(b"\xef\xbb\xbf" + text)
        self.assertEqual(self.planned("--site site.toml " + BOTH_PARTITIONS), clean)

    def test_shell_text_may_have_several_lines(self) -> None:
        profile = ("version = 1\n[partition.cpu]\nprogram = 'stand-in'\n"
                   "setup = '''\nmodule purge\nKIND=mine\nexport KIND\n'''\n"
                   "wrapper = '''\nxenv -L a \\\n  -L b\n  -L c\n'''\n")
        for line_end in ["\n", "\r\n"]:
            (self.directory / "site.toml").write_bytes(profile.replace("\n", line_end).encode())
            self.planned("--site site.toml --partition cpu 1")
            self.assertNotIn(b"\r", self.script.read_bytes())
            self.assertRegex(self.run_script().output,
                             "(?s)module purge.*-L a.*-L b.*-L c.*ran in .* KIND=mine")

    def test_a_program_that_is_not_there_gets_a_warning(self) -> None:
        for program, warning in [("./absent", f"no program '{self.directory}/absent' here\n"),
                                 ("./job.toml", "job.toml' here\n"),
                                 ("~/bin/modqcd", "write its path out, without ~ or $")]:
            outcome = self.plan(f"--partition cpu 1 program={program}")
            self.assert_done(outcome)
            self.assertIn(warning, outcome.errors)
        self.assertNotIn("warning", self.plan("--partition cpu 1 program=tools/stand-in").errors)

    @unittest.skipUnless(shutil.which("shellcheck"), "needs shellcheck")
    def test_the_script_passes_shellcheck(self) -> None:
        self.planned("--site site.toml " + BOTH_PARTITIONS)
        outcome = self.shell("shellcheck", str(self.script))
        self.assertEqual(outcome.status, 0, outcome.output)

    def test_a_faulty_profile_is_refused(self) -> None:
        start = "version = 1\n[partition.cpu]\n"
        for text, cause in [
            ("", "site.toml: a site profile starts with the line 'version = 1'"),
            ("version = 2\nnew = 1", "line 1: version is 2, but this modqcd reads"),
            ("version = 1\nmpii = 'pmix'", "line 2: unknown key 'mpii'; did you mean 'mpi'?"),
            (start + "gpu_memory = 4",
             "line 3: unknown key 'partition.cpu.gpu_memory'; did you mean 'gpu-memory'?"),
            (start + "gpus = -1", "line 3: partition.cpu: gpus must be an integer from 0"),
            (start + "gpus = [4]", "line 3: partition.cpu.gpus must be text or a number"),
            (start + "max-time = '2 days'", "line 3: partition.cpu: max-time: expected H:MM:SS"),
            (start + "binding = 'cores'", "must be auto, slurm or none, not 'cores'"),
            (start + "environment = { 'A B' = 1 }", "takes a variable's name and value"),
            (start + "srun-option = ['cpu-bind']", "an option is srun's"),
            (start + 'setup = "echo \'a"', "line 3: partition.cpu: setup is shell text, and bash"),
            (start + "wrapper = 'xenv -L a # CUDA'", "wrapper is shell text, and bash cannot"),
            (start + "srun-option = '--comment=(a)'", "srun-option is shell text, and bash"),
            (start + "cores = ", "site.toml, line 3"),
        ]:
            with self.subTest(text):
                (self.directory / "site.toml").write_text(text, encoding="utf-8")
                self.assert_refused("--site site.toml --partition cpu 1", cause)

    def test_what_the_site_cannot_run_is_refused(self) -> None:
        for options, cause in [
            ("--site lumy --partition standard 1", "did you mean 'lumi'?"),
            ("--site absent.toml --partition cpu 1", "cannot read the site profile 'absent.toml'"),
            ("--site lumi --partition small 1", "(standard, standard-g), name that one"),
            ("--site site.toml --partition cpu 1 cpus=3", "need 6 CPUs, but it has cores=4"),
            ("--site site.toml --partition cpu 1 --time 1-00:00:00", "which is 12:00:00"),
            ("--site lumi --partition standard 1 " + LARGE_LATTICE, "the given 224"),
            ("--site lumi --partition standard-g 1 " + LARGE_LATTICE, "the given 64"),
        ]:
            with self.subTest(options):
                self.assert_refused(options, cause)

    def test_its_cores_enter_the_prediction(self) -> None:
        def seconds(options: str) -> float:
            outcome = launch(["plan", "job.toml", "--json", "--costs",
                              str(ROOT / "docs/campaign/costs.json"), *shlex.split(options)],
                             ALONE, self.directory, 60)
            self.assert_done(outcome)
            return float(json.loads(outcome.output)["seconds"])

        on_lumi = seconds("--site lumi --partition standard 1")
        self.assertEqual(on_lumi, seconds("--partition standard 1 ranks=8 cpus=16"))
        self.assertLess(on_lumi, seconds("--site lumi --partition standard 1 cores=8"))

    def test_the_shipped_profiles(self) -> None:
        cray, parastation = "MPICH_GPU_SUPPORT_ENABLED", "PSP_CUDA"
        sites = {"frontier": ("", "batch", 8, cray),
                 "juwels": ("batch", "booster", 4, parastation),
                 "jupiter": ("", "booster", 4, parastation),
                 "lumi": ("standard", "standard-g", 8, cray),
                 "perlmutter": ("cpu", "gpu", 4, cray)}
        self.assertCountEqual(sites, [path.stem for path in ROOT.glob("sites/*.toml")])
        for site, (cpu, gpu, gpus, switch) in sites.items():
            with self.subTest(site):
                first = f"--partition {cpu} 1 program=stand-in" if cpu else ""
                outcome = self.plan(f"--site {site} {first} --partition {gpu} 1 program=stand-in")
                self.assert_done(outcome)
                self.assertIn("untried there", outcome.errors)
                script = self.script.read_text(encoding="utf-8")
                self.assertIn(f"--ntasks-per-node={gpus} --gres=gpu:{gpus}", script)
                self.assertEqual("--partition" in script, site != "perlmutter")
                self.assertEqual(script.count(switch), 1)
                self.assertIn(f"export {switch}=1", script.split("(solve)")[-1])
                self.assertEqual(self.run_script().output.count("ran in"), 2 if cpu else 1)


class CopyOfTheJob(SiteTest):
    def test_it_has_every_byte_and_outlasts_an_edit(self) -> None:
        text = ("# it's $HOME `date` \\n %s é\n#SBATCH hetjob\n" + QUICK_JOB + "# no line end")
        saved = b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode()
        (self.directory / "job.toml").write_bytes(saved)
        self.planned("--partition batch 1 program=stand-in")
        self.assertNotIn(b"\r", self.script.read_bytes())
        self.assertEqual(self.run_script().errors, "")

        self.write_job(QUICK_JOB.replace("mass = 0.5", "mass = 0.4"))
        self.assertIn("job.toml has changed since", self.run_script().errors)
        for copy in ["job-7.toml", "seen.toml"]:
            self.assertEqual((self.directory / copy).read_bytes(), saved)
