#!/bin/sh
# Makes tests/fixtures/released-versions: a folder of versions as release 0.2.0 writes it.
# Usage: tests/origins/released_versions.sh PATH_OF_THAT_RELEASES_LAB
set -eu
lab=$(realpath "$1")
fixtures=$(realpath "$(dirname "$0")/../fixtures")/released-versions
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
cd "$scratch"

# Version 2 is compared with version 1 as they are. Version 3 has more games, and so meets version 2 in a run of their own.
for version in "greedy 8" "random 8" "mdp 12"; do
    cat > x.toml <<END
[[suite]]
name = "small"

[[policy]]
name = "mine"
kind = "${version% *}"
END
    "$lab" run x.toml --next --out r --games "${version#* }" --no-charts --quiet > /dev/null
done

find r -type f ! -name manifest.json ! -name tallies.json ! -name games.csv ! -name 'vers*.csv' -delete
rm -rf "$fixtures"
mkdir "$fixtures"
cp -r x.toml r "$fixtures"
