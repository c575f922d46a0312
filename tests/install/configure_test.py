"""Configures the project as sites do that lack something. Nothing here reaches a network."""
import json
import os
import re
import shlex
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from harness import ROOT
from this_build import CMAKE, VERSION, settings_of_this_build

# Each small library's files as its repository lays them out, the header first.
LAYOUTS = {
    "CLI11": ["include/CLI/CLI.hpp"],
    "Eigen3": ["Eigen/Core"],
    "fmt": ["include/fmt/format.h", "src/format.cc"],
    "nlohmann_json": ["include/nlohmann/json.hpp"],
    "pugixml": ["src/pugixml.hpp", "src/pugixml.cpp"],
    "Random123": ["include/Random123/philox.h"],
    "tomlplusplus": ["include/toml++/toml.h"],
    "xxHash": ["xxhash.h"],
}


def hidden(name):
    return [f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON", f"-DFETCHCONTENT_SOURCE_DIR_{name.upper()}="]


class ConfigureTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(tempfile.mkdtemp(prefix="modqcd-configure-"))
        self.addCleanup(shutil.rmtree, self.folder)
        self.build = self.folder / "build"
        self.environment = {**os.environ, "GIT_ALLOW_PROTOCOL": "file"}

    def execute(self, *command, directory=None, status=0):
        done = subprocess.run(command, cwd=directory, env=self.environment, text=True, timeout=600,
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False)
        self.assertEqual(done.returncode, status, done.stdout)
        return " ".join(done.stdout.split())

    def configure(self, *settings, status=0):
        """Each source gets a command of its own, which works before anything is built."""
        return self.execute(CMAKE, "-S", ROOT, "-B", self.build, *settings_of_this_build(),
                            "-DMODQCD_TESTS=OFF", "-DMODQCD_FETCH=OFF", "-DMODQCD_UNITY=OFF",
                            "-DMODQCD_PRECOMPILE=OFF", *settings, status=status)

    def make_copy(self, name):
        """Of empty files, which is enough to see where the compiler looks."""
        for file in LAYOUTS[name]:
            (self.folder / name / file).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name / file).touch()
        return self.folder / name

    def compile_commands(self):
        entries = json.loads((self.build / "compile_commands.json").read_text(encoding="utf-8"))
        return {Path(entry["file"]): shlex.split(entry["command"]) for entry in entries}

    def header_seen(self, name):
        """The file that the project's own compile command finds for the library's header."""
        header = re.sub("^(include|src)/", "", LAYOUTS[name][0])
        commands = self.compile_commands()
        direct = next(file for file in sorted(ROOT.glob("src/**/*.[ch]pp"))
                      if f"#include <{header}>" in file.read_text(encoding="utf-8"))
        user = direct if direct in commands else next(
            file for file in commands if file.is_relative_to(ROOT) and
            f'"{direct.relative_to(ROOT / "src")}"' in file.read_text(encoding="utf-8"))
        probe = self.folder / "probe.cpp"
        probe.write_text(f"#include <{header}>\n", encoding="utf-8")
        words = commands[user]
        found = self.execute(*words[:words.index("-o")], "-M", probe).split()
        return Path(next(word for word in found if word.endswith(header)))


class Copies(ConfigureTest):
    def test_copies_win_and_an_unbuilt_tree_installs_nothing(self):
        self.configure(*(f"-DFETCHCONTENT_SOURCE_DIR_{name.upper()}={self.make_copy(name)}"
                         for name in LAYOUTS))
        package = (self.build / "modqcd-task.cmake").read_text(encoding="utf-8")
        for name, (header, *sources) in LAYOUTS.items():
            with self.subTest(name):
                self.assertEqual(self.header_seen(name), self.folder / name / header)
                for source in sources:
                    self.assertIn(self.folder / name / source, self.compile_commands())
                self.assertNotIn(name, package, "a user's task would have to find it installed")

        refusal = self.execute(CMAKE, "--install", self.build, "--prefix", self.folder / "prefix",
                               status=1)
        self.assertIn("--target installable", refusal)
        self.assertFalse((self.folder / "prefix").exists())

    def test_the_recipes_name_every_small_library(self):
        easyconfigs = list(ROOT.glob(f"packaging/easybuild/modqcd-{VERSION}-*.eb"))
        self.assertTrue(easyconfigs, "none is for this version")
        for recipe in [*easyconfigs, *ROOT.glob("packaging/spack/**/package.py")]:
            text = recipe.read_text(encoding="utf-8").lower().replace("-", "_")
            for name in LAYOUTS:
                self.assertIn(name.lower().replace("eigen3", "eigen"), text, recipe.name)


class Shortages(ConfigureTest):
    def test_one_error_names_all_that_are_missing(self):
        output = self.configure(*hidden("CLI11"), *hidden("pugixml"), status=1)
        self.assertEqual(output.count("CMake Error"), 1)
        self.assertRegex(output, "Found no CLI11, pugixml.*MODQCD_FETCH.*SOURCE_DIR_CLI11=")

    def test_a_wrong_folder_is_refused(self):
        copy = self.make_copy("fmt")
        output = self.configure(f"-DFETCHCONTENT_SOURCE_DIR_CLI11={copy}", status=1)
        self.assertIn("is not a copy of CLI11: it has no CLI/CLI.hpp", output)
        (copy / "src/format.cc").unlink()
        output = self.configure(f"-DFETCHCONTENT_SOURCE_DIR_CLI11={self.make_copy('CLI11')}",
                                f"-DFETCHCONTENT_SOURCE_DIR_FMT={copy}", status=1)
        self.assertIn("src/format.cc is missing", output)

    def test_what_is_missing_is_fetched_once(self):
        table = (ROOT / "cmake/SmallLibraries.cmake").read_text(encoding="utf-8")
        [(address, tag)] = re.findall(r"GIT (\S+/CLI11.git) TAG (\S+)\)", table)
        mirror = self.make_copy("CLI11")
        (mirror / "CMakeLists.txt").write_text('message(FATAL_ERROR "not to be run")\n')
        self.environment["HOME"] = str(self.folder)
        for words in [["config", "--global", f"url.{mirror.as_uri()}.insteadOf", address], ["init"],
                      ["add", "."], ["commit", "--message=headers"], ["tag", tag]]:
            self.execute("git", "-c", "user.name=test", "-c", "user.email=", *words,
                         directory=mirror)

        self.configure(*hidden("CLI11"), "-DMODQCD_FETCH=ON")
        fetched = self.build / "_deps/cli11-src/include/CLI/CLI.hpp"
        self.assertEqual(self.header_seen("CLI11"), fetched)
        shutil.rmtree(mirror)
        self.configure(*hidden("CLI11"), "-DMODQCD_FETCH=ON")
        self.assertEqual(self.header_seen("CLI11"), fetched)

    def test_a_kokkos_that_cannot_be_shared_only_costs_the_library(self):
        [setting] = [word for word in settings_of_this_build() if word.startswith("-DKokkos_DIR")]
        package = Path(setting.partition("=")[2])
        prefix = package.parents[2]
        if not (prefix / "lib/libkokkoscore.a").exists() or prefix == Path("/usr"):
            self.skipTest("needs a static Kokkos in a prefix of its own")
        kokkos = shutil.copytree(prefix, self.folder / "kokkos")
        (kokkos / "fixed.c").write_text("int number; int* address(void) { return &number; }\n")
        self.execute(os.environ["CC"], "-fno-pic", "-c", "fixed.c", directory=kokkos)
        self.execute("ar", "rs", "lib/libkokkoscore.a", "fixed.o", directory=kokkos)
        output = self.configure(f"-DKokkos_DIR={kokkos / package.relative_to(prefix)}")
        self.assertIn("libmodqcd is left out", output)
