"""What an administrator installs runs the example jobs, far from the checkout and its build."""
import os
import re
import shlex
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from harness import MPIEXEC, PROGRAM, ROOT, THREE_GROUPS, ProgramTest, read_datasets
from this_build import BUILD, CMAKE, VERSION, settings_of_this_build

# These jobs name distances or momenta that the installed sample field is too small for.
LARGE_JOBS = {"axial_charge", "g_minus_2", "kaon_mixing", "ri_smom"}
LARGE_LATTICE = ["--group-size", "8", "--set", 'gauge={start="unit", lattice=[48, 48, 48, 96]}']


class InstalledTest(ProgramTest):
    def output_of(self, *command, directory=None):
        done = subprocess.run(command, cwd=directory or self.directory, stdin=subprocess.DEVNULL,
                              capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return done.stdout

    def check_installation(self, prefix, version, *unreachable):
        program = prefix / "bin/modqcd"
        self.assertEqual(self.output_of(program, "--version"), version)
        self.check_nothing_names(prefix, unreachable)
        self.check_manual(prefix / "share/doc/modqcd")
        self.check_jobs(program, shutil.copytree(prefix / "share/modqcd", self.directory / "try"))
        if list(prefix.rglob("libmodqcd.so")):
            self.check_library(prefix)

    def check_nothing_names(self, prefix, folders):
        for path in filter(Path.is_file, prefix.rglob("*")):
            for folder in folders:
                self.assertFalse(bytes(folder) + b"/" in path.read_bytes(), f"{path}: {folder}")

    def check_manual(self, manual):
        for page in [manual / "README.md", *manual.glob("docs/*.md")]:
            # An indented formula may look like a link.
            prose = re.sub(r"(?m)^ {4}.*", "", page.read_text(encoding="utf-8"))
            for link in re.findall(r"]\(([^:#)\s]+)[#)]", prose):
                self.assertTrue((page.parent / link).exists(), f"{page.name} links to {link}")

    def check_jobs(self, program, folder):
        for job in folder.glob("jobs/*.toml"):
            lattice = LARGE_LATTICE if job.stem in LARGE_JOBS else []
            self.output_of(program, "plan", job, *lattice, directory=folder)
        words = [word for ranks, flags in THREE_GROUPS for word in
                 (":", "-n", str(ranks), program, "run", "jobs/demo.toml", *flags.split())]
        self.output_of("timeout", "300", MPIEXEC, *words[1:], directory=folder)

        self.output_of(PROGRAM, "run", "jobs/demo.toml", "--set",
                       f"output.directory={self.results}", directory=ROOT)
        wanted = read_datasets(self.results / "4x4x4x8.nersc.h5")
        found = read_datasets(folder / "results/ckpoint_lat.1000.h5")
        for name in ["pion/correlator", "mres/pj5q"]:
            self.assert_close(found[name], wanted[name], 1e-6, name)

    def check_library(self, prefix):
        flags = self.output_of("pkg-config", "--cflags", "--libs", next(prefix.rglob("modqcd.pc")))
        self.output_of(os.environ["CC"], prefix / "share/modqcd/examples/library/solve.c",
                       *shlex.split(f"{flags} {os.environ['LDFLAGS']}"), "-o", "solve")
        self.assertIn("pion free", self.output_of("timeout", "300", MPIEXEC, "-n", "2", "./solve"))

    def scratch(self):
        """With a plain name, since pkg-config and compilers' flags cannot take every other."""
        folder = Path(tempfile.mkdtemp(prefix="modqcd-install-"))
        self.addCleanup(shutil.rmtree, folder)
        return folder


class Packages(InstalledTest):
    def pack(self, generator, pattern):
        self.output_of(CMAKE.with_name("cpack"), "-G", generator, "-B", self.directory / "packed",
                       directory=BUILD)
        [package] = self.directory.glob(f"packed/{pattern}")
        return package

    def check_package(self, prefix):
        self.check_installation(prefix, self.output_of(PROGRAM, "--version"), ROOT, BUILD)

    def test_the_tar_archive(self):
        prefix = self.scratch()
        self.output_of("tar", "-xf", self.pack("TGZ", f"modqcd-{VERSION}-*.tar.gz"),
                       "--strip-components=1", "-C", prefix)
        self.check_package(prefix)

    @unittest.skipUnless(shutil.which("dpkg-shlibdeps") and shutil.which("file"),
                         "needs dpkg-dev and file")
    def test_the_debian_package(self):
        package, root = self.pack("DEB", f"modqcd_{VERSION}_*.deb"), self.scratch()
        self.assertRegex(self.output_of("dpkg", "--field", package, "Depends"),
                         r"(?=.*libhdf5)(?=.*\b(openmpi-bin|mpich)\b)")
        self.output_of("dpkg", "-x", package, root)
        self.check_package(root / "usr")


@unittest.skipUnless((ROOT / ".git").exists(), "needs a git checkout")
class FromGit(InstalledTest):
    def test_the_last_commit(self):
        clone, prefix = BUILD / "tests/install/clone", self.scratch()
        shutil.rmtree(clone, ignore_errors=True)
        self.output_of("git", "clone", ROOT.as_uri(), clone)
        commit = self.output_of("git", "rev-parse", "--short", "HEAD", directory=clone).strip()
        jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL", str(len(os.sched_getaffinity(0))))
        for words in [["-B", "build", "-DMODQCD_TESTS=OFF", *settings_of_this_build()],
                      ["--build", "build", "--parallel", jobs, "--target", "installable"],
                      ["--install", "build", "--prefix", prefix]]:
            self.output_of(CMAKE, *words, directory=clone)
        shutil.rmtree(clone)

        version = re.sub(r"(?m)^(commit +).*", rf"\g<1>{commit}",
                         self.output_of(PROGRAM, "--version"))
        self.check_installation(prefix, version, clone)
