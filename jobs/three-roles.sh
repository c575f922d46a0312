#!/bin/bash
# An I/O group and two contraction groups on CPUs; two solver groups of four GPUs.
#
#   three-roles.sh JOB.toml [OPTION OF RUN]...
#
# MODQCD_CPU and MODQCD_GPU name the two builds. three-roles.sbatch is the same for Slurm.
job=("$@" --set 'groups.io=[0]' --set 'groups.contract=[1]')

exec "${MPIRUN:-mpirun}" --bind-to none \
  -n 1 "${MODQCD_CPU:-modqcd}" run "${job[@]}" -modcolor 0 : \
  -n 2 "${MODQCD_CPU:-modqcd}" run "${job[@]}" -modcolor 1 --group-size 1 : \
  -n 8 "${MODQCD_GPU:-modqcd}" run "${job[@]}" -modcolor 2 --group-size 4
