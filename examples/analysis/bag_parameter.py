"""The bare B_K of neutral kaon mixing, from jobs/kaon_mixing.toml.

The plateau lies between the two walls. With Q the operator VV + AA, A the kaon's axial correlator
and d the walls' separation, B_K is L³ Q(t) / [ 4/3 A(t) A(t - d) ].
"""
import math

import numpy as np
from common import ENSEMBLE, command_line, folded, plateau, show

import modqcd

VECTOR_AND_AXIAL = ["gx", "gy", "gz", "gt", "gxg5", "gyg5", "gzg5", "gtg5"]

parser = command_line(__doc__)
parser.add_argument("--separation", type=int, required=True, help="one of the job's separations")
options = parser.parse_args()
results = modqcd.load(options.results)
if results.lattice is None:
    parser.error("this file does not state its lattice; collect the results again")

two_traces, one_trace = (
    sum(results.labelled(path).select(separation=options.separation, operator=name)
        .mean_over_sources().real.to_pyerrors(ENSEMBLE) for name in VECTOR_AND_AXIAL)
    for path in ["mixing/two_traces", "mixing/one_trace"])
operator = two_traces - one_trace
axial = folded(results, "kaon/correlator", gammas=("gtg5", "g5"))
# A(t - d) is stored at T + t - d, where a periodic and an antiperiodic quark change its sign.
operator *= int(results.labelled("kaon/correlator").attributes["boundary_sign"])

volume = math.prod(results.lattice[:3])
show("bare_B_K", np.mean([volume * operator[t] / (4 / 3 * axial[t] * axial[t - options.separation])
                          for t in plateau(options, options.separation - 1)]))
