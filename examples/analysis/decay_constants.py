"""Z_A, f_pi and f_K, from jobs/decay_constants.toml. Nature has f_pi = 130 MeV.

With P = <0|P|meson> and A = <0|A_t|meson>, and for each point of the source,

    PP(t) =  P² / 2m [ exp(-m t) + exp(-m (T - t)) ]
    AP(t) = -A P / 2m [ exp(-m t) - exp(-m (T - t)) ]          f = Z_A A / m
"""
import numpy as np
from common import command_line, cosh_mass, folded, plateau, show, source_points

import modqcd

options = command_line(__doc__).parse_args()
results = modqcd.load(options.results)
mesons = {"pi": "pion/correlator", "K": "kaon/correlator"}
points = {path: source_points(results, path) for path in mesons.values()}

# The conserved current at t lies between the local ones at t and t + 1.
conserved = folded(results, "mres/pa0")
local = folded(results, "pion/correlator", gammas=("gtg5", "g5"))
times = plateau(options, local.T // 2 - 1)  # it vanishes at T/2
z_a = np.mean([(conserved[t] + conserved[t - 1]) / (4 * local[t]) +
               conserved[t] / (local[t] + local[t + 1]) for t in times])
show("Z_A", z_a)

for symbol, path in mesons.items():
    pp = folded(results, path, gammas=("g5", "g5")) / points[path]
    ap = folded(results, path, gammas=("gtg5", "g5")) / points[path]
    m = cosh_mass(pp, times)
    pp_amplitude = np.mean([pp[t] / (np.exp(-m * t) + np.exp(-m * (pp.T - t))) for t in times])
    ap_amplitude = np.mean([ap[t] / (np.exp(-m * t) - np.exp(-m * (ap.T - t))) for t in times])
    show(f"m_{symbol}", m)
    show(f"f_{symbol}", -z_a * ap_amplitude * np.sqrt(2 / (m * pp_amplitude)))
