# openmpi-5, but with the switches' reduction wherever the platform has it (fabric.sharp). The minimum node count is
# HCOLL's default, from NVIDIA's SHARP 3.3 manual. docs/libraries.md explains the format.
format_version: 1
name: openmpi-5-sharp
based_on: openmpi-5
description: Open MPI 5.0 with SHARP turned on, for platforms with fabric.sharp
checked: not against a real library, since HCOLL is closed and needs the switches

rules:
  barrier: [{if: sharp and nodes >= 4, use: sharp}, inherited]
  bcast: [{if: sharp and nodes >= 4, use: sharp}, inherited]
  reduce: [{if: sharp and nodes >= 4, use: sharp}, inherited]
  allreduce: [{if: sharp and nodes >= 4, use: sharp}, inherited]
