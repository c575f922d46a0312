"""Chroma decks through the real program: Chroma's own outputs, groups, files and refusals."""
import itertools
import os
import signal
import xml.etree.ElementTree as Xml
from typing import Any

import numpy as np

import decks as d
from harness import ROOT, SMALL_GAUGE, Outcome, Running, launch, read_datasets

# Chroma's iteration counts and ids, and the copies of its input, which it rewrites.
CHROMAS_OWN = r"ProgramInfo|/Input|n_count|resid|ncg_had|/id\[|bulk_norm2"
POINT = d.source("source", t_srce="1 0 1 3")
WILSON = d.solve("quark", "source", Mass=0.5)


def halves(text: str) -> tuple[str, str]:
    """Of Chroma's hadspec deck: the part that receives, and the part that sends."""
    return (d.with_elements(text, slice(2, None), before=d.receive("sh_prop_1", 1)),
            d.with_elements(text, slice(2), after=d.send("sh_prop_1", 0)))


def clover_decks(text: str) -> tuple[str, str, str]:
    """Chroma's clover deck with a spectrum at its end: whole, without its solve, and that alone."""
    whole = d.with_elements(text, slice(None),
                            after=d.sink("point", "sh_prop_0") + d.spectrum("point", "point"))
    root = Xml.fromstring(whole)
    source = Xml.tostring(root.findall("Param/InlineMeasurements/elem")[0], encoding="unicode")
    return (whole,
            d.with_elements(whole, slice(2, None),
                            before=source + d.send("sh_source_0", 1) + d.receive("sh_prop_0", 1)),
            d.with_elements(whole, slice(1, 2), before=d.receive("sh_source_0", 0),
                            after=d.send("sh_prop_0", 0)))


def with_32_bit_phases(mesons: Xml.Element) -> Any:
    """[gamma][time] at momentum (1,1,1) on 4x4x4 sites, averaged with phases that are rounded as in
    a 32-bit Chroma. `mesons` has all momenta, and so gives the correlators on each site."""
    momenta = d.all_numbers(mesons, "elem[1]/momenta/elem/sink_mom")
    distinct = np.all((momenta >= -1) & (momenta <= 2), axis=1)
    correlators = d.all_numbers(mesons, ".//mesprop").reshape(16, len(momenta), -1)[:, distinct]
    sites = np.array(list(itertools.product(range(4), repeat=3)), np.float32)
    on_sites = np.exp(-0.5j * np.pi * sites.astype(float) @ momenta[distinct].T) @ correlators / 64
    phases = np.zeros(64, np.float32)
    for signs in itertools.product([-1, 1], repeat=3):
        angles = sum(x * np.float32(2 * np.pi) * sign / 4 for x, sign in zip(sites.T, signs[::-1]))
        phases += np.cos(angles, dtype=float).astype(np.float32)
    return phases / 8 @ on_sites


class RecordedTest(d.DeckTest):
    def assert_as_recorded(self, name: str, tolerance: float, but: str = CHROMAS_OWN) -> None:
        outcome = self.launch_decks((self.recorded(f"{name}.ini.xml"), 1, ""))
        self.assert_done(outcome)
        self.assertNotIn("is not a tag", outcome.errors)
        self.assert_same_output(self.output(), Xml.fromstring(self.recorded(f"{name}.out.xml")),
                                tolerance, but)


class Recorded(RecordedTest):
    def test_prec_dwf(self) -> None:
        outcome = self.launch_decks((self.recorded("prec_dwf.ini.xml"), 1, ""))
        self.assert_done(outcome)
        wanted = Xml.fromstring(self.recorded("prec_dwf.out.xml"))
        compared = self.assert_same_output(self.output(), wanted, 1e-5, CHROMAS_OWN)
        self.assertGreaterEqual(compared, 7)
        self.assertIn("<bulk_norm2>", outcome.errors)
        self.assertNotIn("is not a tag", outcome.errors)

    def test_clover_quarks(self) -> None:
        for name, tolerance in [("prec_clover", 1e-5), ("seoprec_clover-stout3d.bicgstab", 1e-7)]:
            with self.subTest(name):
                self.assert_as_recorded(name, tolerance)

    def test_gauge_fields_and_displaced_mesons(self) -> None:
        for name, tolerance in [("link_smear", 1e-5), ("coulgauge", 1e-5), ("mesonspec", 1e-4)]:
            with self.subTest(name):
                self.assert_as_recorded(name, tolerance)

    def test_hadspec_whole_and_cut_in_two(self) -> None:
        text = self.recorded("hadspec.ini.xml")
        whole = self.run_deck(text)
        wanted = Xml.fromstring(self.recorded("hadspec.out.xml"))
        # These cancel to 1e-4 of the meson at rest, and show the rounding of Chroma's phases.
        cancelling = r"Shell_Shell_Wilson_Mesons.*momenta.1./elem.4./mesprop"
        compared = self.assert_same_output(whole, wanted, 1e-4, f"{CHROMAS_OWN}|{cancelling}")
        self.assertGreaterEqual(compared, 2 * (16 + 17) * 4 - 16 + 11)
        mesons = ".//Shell_Shell_Wilson_Mesons//mesprop"
        ours, theirs = (d.all_numbers(root, mesons).reshape(16, 4, 8) for root in (whole, wanted))
        self.assertLess(np.max(abs(ours - theirs)[:, 3].max(1) / abs(theirs).max((1, 2))), 3e-8)
        spectrum = whole.findall(".//hadspec")[0]
        self.assert_same_output(self.output("hadspec.dat.xml"), spectrum, 0, "ProgramInfo|Input")

        receiving, sending = halves(text)
        receiving = d.with_elements(receiving, slice(None), after=d.spectrum(
            "sh_sh_sink_1", "sh_sh_sink_1", mom2_max=12, CurrentP="false", BaryonP="false"))
        outcome = self.launch_decks((receiving, 2, f"{d.QPHIX_FLAGS} -geom 2 1 1 1"),
                                    (sending, 2, "-c 8 -geom 1 1 1 2"))
        self.assert_done(outcome)
        self.assertEqual(outcome.errors.count("do nothing"), 1, outcome.errors)
        self.assert_same_output(self.output().findall(".//hadspec")[0], spectrum, 1e-9)

        rounded = with_32_bit_phases(self.output().findall(".//Shell_Shell_Wilson_Mesons")[-1])
        for gamma in range(16):
            self.assert_close(rounded[gamma], theirs[gamma, 3], 1e-4, f"gamma {gamma}")

    def test_prec_nef_matches_a_job(self) -> None:
        text = self.recorded("prec_nef.ini.xml")
        self.run_deck(d.with_elements(text, slice(0), after=d.write(d.LINKS, "weak", d.GAUGE)))
        found = self.run_deck(text)
        self.write_job('gauge.files = ["weak"]\noutput.directory = "results"\n'
                       'quark.q = { mass = 0.4, m5 = 1.2, ls = 4, b = 1.4, c = 0.6 }\n'
                       'source.s = { type = "point", positions = [[0, 0, 0, 0]], '
                       'smear = { width = 2.0, steps = 5 } }\n'
                       'measure.w = { type = "ward", source = "s", quark = "q" }\n')
        self.assert_done(self.run_job())
        wanted = read_datasets(self.results / "weak.h5")
        for path, name in [("DWF_ConservedAxial/*", "pa0"), ("DWF_MidPoint_Pseudo/*", "pj5q"),
                           ("DWF_Psuedo_Pseudo/*", "pp"), ("prop_corr", "pp")]:
            self.assert_close(d.all_numbers(found, f".//{path}"), wanted[f"w/{name}"], 1e-10, path)


class RecordedThreePoint(RecordedTest):
    def test_sequential_sources_and_building_blocks(self) -> None:
        for name in ["seqsource-meson", "seqsource-baryon", "bb-meson"]:
            with self.subTest(name):
                # Some of these cancel to Chroma's rounding, so all in a deck share one scale.
                closed = ["source_value", "twopt_sink", "formFactor_G0", "formFactor_G8",
                          "formFactor_G15"]
                self.assert_as_recorded(name, 1e-4, "|".join([CHROMAS_OWN, "diff", *closed]))
                ours, theirs = (
                    [float(node.text or "") for tag in closed for group in root.iter(tag)
                     for node in group.iter() if len(node) == 0]
                    for root in [self.output(), Xml.fromstring(self.recorded(f"{name}.out.xml"))])
                self.assert_close(ours, theirs, 1e-5)


class Awkward(d.DeckTest):
    def run_awkward(self, name: str) -> Outcome:
        outcome = launch(["-i", name, "-o", str(self.directory / "out0.xml")], [],
                         ROOT / "tests/data/awkward", 100)
        self.assert_done(outcome)
        self.assertNotIn("warning", outcome.errors)
        return outcome

    def test_a_flow_without_a_time_direction(self) -> None:
        self.run_awkward("flow-t-dir.xml")
        self.assert_close(d.all_numbers(self.output(), ".//wflow_gactij")[0],
                          [1.97072994, 1.71504484, 1.41678029], 1e-8)
        self.assertFalse(d.all_numbers(self.output(), ".//wflow_gact4i").any())

    def test_another_solvers_name(self) -> None:
        self.assertIn("CG for QUDA_NEF_INVERTER", self.run_awkward("solver-name.xml").errors)
        np.testing.assert_allclose(d.all_numbers(self.output(), ".//prop_corr")[0], [
            0.346994094, 0.0656348992, 0.00783999501, 0.00100159822, 0.000263864003,
            0.00102128208, 0.00894697325, 0.0703373590], 1e-7)

    def test_solvers_and_preconditionings_give_one_answer_and_one_note(self) -> None:
        usual = d.tags(invType="CG_INVERTER", RsdCG=1e-12, MaxCG=1000)
        others = [
            d.solve(action, "source", Mass=0.5, FermAct=action).replace(usual, d.tags(**solver))
            for action, solver in [
                ("UNPRECONDITIONED_WILSON",
                 {"invType": "MR_INVERTER", "RsdMR": 1e-12, "MaxMR": 999}),
                ("ILUPREC_SPACE_CPREC_TIME_WILSON", {
                    "invType": "QUDA_MULTIGRID_WILSON_INVERTER", "RsdTarget": 1e-12, "MaxIter": 5,
                    "MULTIGRIDParams": {"Residual": 0.1}, "Delta": 0.1})]]
        outcome = self.launch_decks((d.deck(POINT, WILSON, *others, d.tags(Mas=1)), 1, ""))
        self.assert_done(outcome)
        found = d.all_numbers(self.output(), ".//prop_corr")
        self.assert_close(found[1:], found[[0, 0]], 1e-14)
        self.assertEqual(outcome.errors.count("modqcd: "), 2, outcome.errors)
        self.assertRegex(outcome.errors, "<Mas> is not a tag.*\n.*for MR_INVERTER.*for QUDA_MULTI")

    def test_a_limit_that_suffices_for_cg_holds_where_bicgstab_is_slow(self) -> None:
        """Beyond the critical mass, CG takes 42 iterations and BiCGStab over 400."""
        text = d.deck(d.source("source", t_srce="0 0 0 0"), d.solve("quark", "source", Mass=-0.3),
                      nrow="4 4 4 8")
        found = self.run_deck(text.replace("1e-12", "1e-8").replace("<MaxCG>1000", "<MaxCG>100"))
        self.assertLess(d.all_numbers(found, ".//resid").max(), 1e-8)


class Stops(d.DeckTest):
    ENDLESS = d.flow("flowed", 10**9, 10**6)

    def test_a_time_limit_closes_the_output(self) -> None:
        for limit, element in [("0:00:00", "Cfg"), ("0:00:03", "1 WILSON_FLOW")]:
            outcome = self.launch_decks((d.deck(self.ENDLESS), 1, f"--time-limit {limit}"))
            self.assertEqual(outcome.status, 75, outcome.errors)
            self.assertIn(self.output().findtext("stopped_before"), ["Cfg", element])

    def test_a_signal_stops_groups_that_work_wait_or_have_finished(self) -> None:
        texts = [d.deck(d.receive("source", 1), d.receive("flowed", 1, d.GAUGE)),
                 d.deck(POINT, d.send("source", 0), self.ENDLESS, d.send("flowed", 0, d.GAUGE)),
                 d.deck()]
        for colour, text in enumerate(texts):
            (self.directory / f"{colour}.xml").write_text(text, encoding="utf-8")
        groups = [(1, f"-i {n}.xml -o out{n}.xml -modcolor {n}") for n in range(3)]
        with Running([], groups, self.directory) as running:
            unseen = {"1 QMOD_RECEIVE", "2 QMOD_SEND", "group 2: Cfg"}
            assert running.process.stdout is not None
            for line in running.process.stdout:
                unseen = {words for words in unseen if words not in line}
                if not unseen:
                    break
            os.kill(running.process_of(2), signal.SIGUSR1)
            outcome = running.ending()
        self.assertEqual((outcome.status, outcome.errors.count("on request")), (75, 1), outcome)
        outputs = [self.output(f"out{n}.xml") for n in range(3)]
        self.assertEqual([(len(root.findall("InlineObservables/elem")),
                           root.findtext("stopped_before")) for root in outputs],
                         [(1, "2 QMOD_RECEIVE_NAMED_OBJECT"), (2, "3 WILSON_FLOW"), (0, None)])


class Files(d.DeckTest):
    def test_each_type_of_configuration(self) -> None:
        wanted = self.run_deck(d.deck(nrow="4 4 4 8", cfg="NERSC", file="ensemble/lat.10"))
        for kind, file_format in [("SCIDAC", "scidac"), ("SZINQIO", "ildg"), ("MILC", "milc"),
                                  ("CERN", "openqcd")]:
            self.assert_done(launch(["convert", str(SMALL_GAUGE), kind, "--format", file_format],
                                    [], self.directory, 60))
            found = self.run_deck(d.deck(nrow="4 4 4 8", cfg=kind, file=kind))
            self.assert_same_output(found, wanted, 1e-5, "Input|ProgramInfo|Config_info")
        self.assertEqual(self.run_deck(d.deck(cfg="UNIT")).findtext("Observables/w_plaq"), "1")
        weak = self.run_deck(d.deck(nrow="4 4 4 8"))  # with the default seed
        self.assertAlmostEqual(d.all_numbers(weak, "*/w_plaq").item(), 0.994764948926, 11)

    def test_a_propagator_comes_back_from_a_file_with_its_record(self) -> None:
        measure = d.sink("point", "quark") + d.spectrum("point", "point")
        wanted = self.run_deck(d.deck(POINT, WILSON, d.write("quark", "double"),
                                      d.write("quark", "single", d.PROPAGATOR + "F"), measure))
        found = self.run_deck(d.deck(d.read("quark", "double"), measure, d.erase("quark"),
                                     d.erase("point"), d.read("quark", "single"), measure), 2)
        for spectrum, tolerance in zip(found.findall(".//hadspec"), [1e-10, 1e-4], strict=True):
            self.assert_same_output(spectrum, wanted.findall(".//hadspec")[0], tolerance)
        sizes = [(self.directory / name).stat().st_size for name in ["double", "single"]]
        self.assertAlmostEqual(sizes[0] - sizes[1], 64 * 288 * 4, delta=16)

    def test_the_output_is_well_formed_and_replaces_no_input(self) -> None:
        text = d.deck(POINT, d.write("source", "kept"), d.tags(annotation="Jülich"))
        (self.directory / "old.xml").write_text(text, encoding="latin-1")
        self.assert_done(launch(["-i", "old.xml"], [], self.directory, 60))
        self.assertEqual(self.output("XMLDAT").findtext(".//annotation"), "Jülich")

        before = (self.directory / "kept").read_bytes()
        (self.directory / "new.xml").write_text(d.deck(d.read("s", "kept")), encoding="utf-8")
        outcome = launch(["-i", "new.xml", "-o", "kept"], [], self.directory, 60)
        self.assertEqual((outcome.status, (self.directory / "kept").read_bytes()), (2, before))

    def test_a_deck_as_people_save_it(self) -> None:
        text = d.deck(POINT, d.write("source", "für Jülich"), d.tags(annotation="Grüße"))
        wanted = self.run_deck(text)
        (self.directory / "für Jülich").unlink()
        for old, new in [("\n", "\r\n"), (">3<", ">3.0<"), (">6<", ">06<"), ("1 0 1", "1.0 0 +1")]:
            text = text.replace(old, new)
        saved = ("\ufeff" + text).encode().replace("Grüße".encode(), "Grüße".encode("latin-1"))
        (self.directory / "mon dépôt.xml").write_bytes(saved)
        self.assert_done(launch(["-i", "mon dépôt.xml"], [], self.directory, 60))
        self.assert_same_output(self.output("XMLDAT"), wanted, 0, "ProgramInfo|Input")
        self.assertEqual(self.output("XMLDAT").findtext(".//annotation"), "Grüße")
        self.assertTrue((self.directory / "für Jülich").exists())

    def test_smearing_with_too_few_steps_gets_a_warning(self) -> None:
        for steps, warnings in [(5, 1), (6, 0)]:
            shell = d.source("shell", "SHELL", t_srce="0 0 0 0", SmearingParam={
                "wvf_kind": "GAUGE_INV_GAUSSIAN", "wvf_param": 2, "wvfIntPar": steps,
                "no_smear_dir": 3})
            outcome = self.launch_decks((d.deck(shell), 1, ""))
            self.assert_done(outcome)
            self.assertEqual(outcome.errors.count("too few steps"), warnings, outcome.errors)

    def test_a_failure_keeps_what_was_measured(self) -> None:
        outcome = self.launch_decks((d.deck(POINT, WILSON.replace(">1000<", ">2<")), 1, ""))
        self.assertEqual(outcome.status, 1)
        self.assertIn("the solve for quark from source", outcome.errors)
        text = (self.directory / "out0.xml").read_text(encoding="utf-8")
        self.assertIn("</make_source>", text)
        self.assertNotIn("</InlineObservables>", text)


class Groups(d.DeckTest):
    def test_four_groups_feed_one_that_receives_from_any(self) -> None:
        solves = [d.source("source", t_srce=(0, 1, 0, n)) + d.solve("quark", "source", Mass=1 + n)
                  for n in range(4)]
        measure = d.sink("point", "quark") + d.spectrum("point", "point") + d.erase("point")
        self.assert_done(self.launch_decks(
            (d.deck(4 * (d.receive("quark", "any") + measure + d.erase("quark"))), 1, ""),
            *[(d.deck(solve, d.send("quark", 0)), 1, "") for solve in solves]))
        found = self.output()
        colours = d.all_numbers(found, ".//qmod_receive_named_obj/color").astype(int).ravel()
        self.assertCountEqual(colours, [1, 2, 3, 4])
        wanted = self.run_deck(d.deck(*[solve + measure + d.erase("quark") + d.erase("source")
                                        for solve in solves])).findall(".//hadspec")
        for spectrum, colour in zip(found.findall(".//hadspec"), colours, strict=True):
            self.assert_same_output(spectrum, wanted[colour - 1], 1e-12)

    def test_links_and_fermions_travel_and_ids_pair_out_of_order(self) -> None:
        values = np.random.RandomState(1).normal(size=64 * 24)
        (self.directory / "fermion").write_bytes(d.fermion_file(values))
        flows = [d.flow(name, 1, time) for name, time in zip("abc", [0.1, 0.2, 0.3])]
        self.assert_done(self.launch_decks(
            (d.deck(d.receive("renamed", "any", d.FERMION), d.write("renamed", "copy", d.FERMION),
                    *[d.receive(name, 1, d.GAUGE) + d.plaquette(name) for name in "cba"]), 2, ""),
            (d.deck(*flows, *[d.send(name, 0, d.GAUGE) for name in "abc"],
                    d.read("psi", "fermion", d.FERMION), d.send("psi", 0, d.FERMION)), 1, "")))
        self.assert_close(
            d.all_numbers(self.output(), ".//Plaquette/w_plaq")[::-1],
            d.all_numbers(self.output("out1.xml"), ".//WilsonFlowGaugeObservables/w_plaq"), 1e-14)
        copied = (self.directory / "copy").read_bytes()
        self.assertIn(values.astype(">f8").tobytes(), copied)
        self.assertIn(b"<note>kept</note>", copied)

    def test_an_unknown_id_leaves_the_others_paired_and_other_links_get_a_warning(self) -> None:
        outcome = self.launch_decks(
            (d.deck(d.receive("b", 1), d.receive("typo", 1), cfg="UNIT"), 1, ""),
            (d.deck(*[d.source(name, t_srce="0 0 0 0") + d.send(name, 0) for name in "ab"]), 1, ""))
        self.assert_done(outcome)
        self.assertEqual([n.text for n in self.output().iter("sent_object_id")], ["b", "a"])
        self.assertIn("<Cfg> differs from that of group 1", outcome.errors)

    def test_any_may_take_the_other_group_first(self) -> None:
        receives = [d.receive("a", "any"), d.receive("u", 1, d.GAUGE), d.receive("b", "any"),
                    d.receive("c", "any")]
        slow = [POINT, WILSON, *2 * [d.send("source", 0)], d.send(d.LINKS, 0, d.GAUGE)]
        self.assert_done(self.launch_decks((d.deck(*receives), 1, ""), (d.deck(*slow), 1, ""),
                                           (d.deck(POINT, d.send("source", 0)), 1, "")))
        self.assertCountEqual([n.text for n in self.output().findall(".//*[sent_object_id]/color")],
                              ["1", "1", "1", "2"])

    def test_the_example_decks(self) -> None:
        texts = [(ROOT / f"jobs/{name}.xml").read_text("utf-8") for name in ["receive", "send"]]
        outcome = self.launch_decks((texts[0], 1, ""), (texts[1], 1, ""))
        self.assert_done(outcome)
        self.assertNotIn("warning", outcome.errors)
        pion = d.all_numbers(self.output(), ".//elem[gamma_value='15']/momenta/elem/mesprop")[0]
        solved = d.all_numbers(self.output("out1.xml"), ".//prop_corr")[0]
        self.assert_close(pion, np.roll(solved, -5), 1e-12)


class Refusals(d.DeckTest):
    def assert_refused(self, outcome: Outcome, *words: str) -> None:
        self.assertEqual((outcome.status, outcome.errors.count("modqcd: error: ")), (2, 1), outcome)
        for word in words:
            self.assertIn(word, outcome.errors)
        self.assertEqual((outcome.output, list(self.directory.glob("out*"))), ("", []))

    def test_what_is_lacking_is_named_with_its_line_before_any_work(self) -> None:
        good = d.deck(POINT, WILSON, d.sink("point", "quark"), d.spectrum("point", "point"))
        for old, new, *words in [
                ("HADRON_SPECTRUM", "QQQ", "QQQ"),
                ("WILSON<", "OVEXT<", "OVEXT"),
                ("FULL", "UPPER", "UPPER"),
                ("WEAK_FIELD", "SZIN", "SZIN"),
                ("<j_decay>3", "<j_decay>2", "<j_decay>"),
                ("<t_srce>", "<disp_length>9</disp_length><t_srce>", "<disp_length>"),
                ("<Mass>", "<FermState><Name>HEX_FERM_STATE</Name></FermState><Mass>", "HEX_FERM"),
                ("1 1 1 -1", "1 1 1 2", "<boundary>"),
                ("1 0 1 3", "1 0 1 4", "outside"),
                ("0.5<", "heavy<", "heavy"),
                ("1e-12", "1e12", "less than 1"),
                ("<MaxCG>1000", "<MaxCG>1.000,5", "an integer"),
                ("<FermionAction>", "<FermionAction><Kappa>0.1</Kappa>", "both"),
                ("<second_id>point", "<second_id>quark", "SINK_SMEAR"),
                ("<first_id>point", "<first_id>other", "'other'"),
                ("<smeared_prop_id>point", "<smeared_prop_id>quark", "exists already"),
                ("</MaxCG>", "</Max>", "well-formed")]:
            with self.subTest(new):
                line = good[:good.index(old)].count("\n") + 1
                self.assert_refused(self.launch_decks((good.replace(old, new, 1), 1, "")),
                                    f"0.xml, line {line}: ", *words)

    def test_all_obstacles_are_named_at_once_and_none_follows_from_another(self) -> None:
        bad = d.solve("a", "noise", FermAct="OVEXT", boundary="1 1 1 3").replace("FULL", "UPPER")
        outcome = self.launch_decks((d.deck(
            d.element("QQQ", NamedObject={"ids": {"elem": "noise"}}), bad, d.sink("b", "a"),
            d.spectrum("b", "typo"), d.erase("b"), d.element("QQQ"),
            nrow="3 4 4 4", cfg="NERSC", file="absent"), 1, ""))
        self.assert_refused(outcome, "0.xml has 7 obstacles", "absent", "OVEXT", "<boundary>",
                            "UPPER", "'typo'", "QQQ", "first of 2", "even extents")

    def test_text_that_is_no_deck_or_beyond_the_limits(self) -> None:
        good = d.deck().encode()
        last_line = good.count(b"\n") + 1
        for saved, words in [
                (2 * good, f"line {last_line}: this comes after </chroma>"),
                (d.deck().encode("utf-16"), "save it as UTF-8"),
                (b"\n\x01" + good, "line 2: this has control characters"),
                (b"<!-- " + 99 * b"\xe9 " + b"-->\n<deck/>" + 99 * b"\n", "line 2: <deck>"),
                (10**5 * b"<a>" + 10**5 * b"</a>", "nested more than 64 deep"),
                (good + 2**26 * b" ", "at most 64 MiB")]:
            with self.subTest(words):
                (self.directory / "deck.xml").write_bytes(saved)
                self.assert_refused(launch(["-i", "deck.xml"], [], self.directory, 60), words)

    def test_files_that_would_be_misread_or_lost(self) -> None:
        links = "ensemble/lat.10"
        for text, word in [
                (d.deck(cfg="NERSC", file=links), "4x4x4x8"),
                (d.deck(nrow="4 4 4 8", cfg="MILC", file=links), "of type NERSC"),
                (d.deck(POINT, d.read("quark", "absent")), "absent"),
                (d.deck(POINT, d.hdf5("WRITE", "source", links, "/")), "not an HDF5 file"),
                (d.deck(POINT, d.write("source", "absent/file")), "cannot be written"),
                (d.deck(POINT, d.write("source", links), nrow="4 4 4 8", cfg="NERSC", file=links),
                 "which group 0 reads")]:
            with self.subTest(word):
                self.assert_refused(self.launch_decks((text, 1, "")), word)

    def test_decks_that_do_not_pair_up(self) -> None:
        sending = d.deck(POINT, d.send("source", 0))
        for first, second, *words in [
                (d.deck(), sending, "group 1 sends 'source'", "to group 0"),
                (d.deck(d.receive("source", 1), d.receive("more", "any")), sending,
                 "group 0 receives 'more'", "any group"),
                (d.deck(d.receive("source", 7)), sending, "'source'", "group 7"),
                (d.deck(d.receive("source", 1), nrow="4 4 4 4"), sending, "'source'", "4x4x4x4"),
                (d.deck(d.receive("a", 1), d.send("a", 1)),
                 d.deck(d.receive("b", 0), d.send("b", 0)),
                 "group 0 receives 'a'", "group 1 receives 'b'")]:
            with self.subTest(words[0]):
                self.assert_refused(self.launch_decks((first, 1, ""), (second, 1, "")), *words)

    def test_launches_that_cannot_work(self) -> None:
        for name, text in [("a", d.deck()), ("b", d.deck(POINT)),
                           ("c", d.deck(d.receive("u", 0), d.read("s", "kept"))),
                           ("d", d.deck(POINT, d.send("source", 1)))]:
            (self.directory / f"{name}.xml").write_text(text, encoding="utf-8")
        for first, second, word in [
                ("-i d.xml -o kept -modcolor 0", "-i c.xml -modcolor 1", "would replace"),
                ("-i a.xml -o out -modcolor 0", "-i b.xml -o out -modcolor 1", "also writes"),
                ("-i a.xml", "-i b.xml", "different decks"),
                ("run job.toml -modcolor 0", "-i a.xml -modcolor 1", "mix a job with")]:
            with self.subTest(word):
                self.assert_refused(launch([], [(1, first), (1, second)], self.directory, 60), word)
