"""Z_V, Π(q²) - Π(0) and a_mu of one flavour with unit charge, from jobs/g_minus_2.toml.

The measurement "vacuum_polarisation" gives these on each configuration. Here they are made of the
ensemble's Z_V, with its error, and the noisy tail of the correlator G may be cut off.
"""
import numpy as np
from common import command_line, folded, plateau, show, source_points
from scipy.integrate import quad

import modqcd

FINE_STRUCTURE = 1 / 137.035999

parser = command_line(__doc__)
parser.add_argument("--flavour", default="light", help="takes light_conserved and light_local")
parser.add_argument("--muon-mass", type=float, required=True, help="in lattice units")
parser.add_argument("--cut", type=int, help="the last slice of G that counts; by default T/2")
options = parser.parse_args()
results = modqcd.load(options.results)

conserved_path = f"{options.flavour}_conserved/correlator"
local_path = f"{options.flavour}_local/correlator"
points = source_points(results, local_path)
conserved = sum(folded(results, conserved_path, current=(i, f"g{i}")) for i in "xyz")
local = sum(folded(results, local_path, gammas=(f"g{i}", f"g{i}")) for i in "xyz")
half = conserved.T // 2
times = plateau(options, half)
z_v = sum(conserved[t] for t in times) / sum(local[t] for t in times)
show("Z_V", z_v)

# Each slice but the middle one stands for t and -t.
g = {t: z_v * conserved[t] / (3 * points) * (1 if t == half else 2)
     for t in range(1, min(options.cut or half, half) + 1)}


def weight(t: int, q: float) -> float:
    """Of G(t) in Π(q²) - Π(0)."""
    return float(t**2 / 2 - 2 * (np.sin(q * t / 2) / q) ** 2)


def muon_weight(t: int) -> float:
    """Of G(t) in a_mu."""
    integral, _ = quad(lambda x: (1 - x) * weight(t, options.muon_mass * x / np.sqrt(1 - x)), 0, 1)
    return float(4 * FINE_STRUCTURE**2 * integral)


for q in 2 * np.pi * np.arange(1, 4) / conserved.T:
    show(f"Pi({q**2:.4f})", sum(g[t] * weight(t, q) for t in g))
show("a_mu", sum(g[t] * muon_weight(t) for t in g))
