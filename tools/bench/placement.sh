#!/bin/bash
# Maps the named benchmark networks, and prints the placement table. Needs ../shared and a build in build/.
set -euo pipefail
cd "$(dirname "$0")/../.."

scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
/usr/bin/python3 -B ../shared/tools/workloads.py "$scratch" "$@" >/dev/null
for network in "$scratch"/*/; do
    build/synpack map "${network}net.json" -o "${network%/}.spk" >/dev/null
done
build/bench_placement "$scratch"/*.spk
