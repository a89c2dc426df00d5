EXTRA_DIST += tests/rigs/README.md tests/rigs/big-endian tests/rigs/cluster tests/rigs/slurm tests/rigs/verbs-vm
