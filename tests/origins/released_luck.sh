#!/bin/sh
# Makes tests/fixtures/released-luck: a run of quick policies with their luck, as release 0.2.0 plays and grows it.
# Usage: tests/origins/released_luck.sh PATH_OF_THAT_RELEASES_LAB
set -eu
lab=$(realpath "$1")
fixtures=$(realpath "$(dirname "$0")/../fixtures")/released-luck
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
cd "$scratch"

cat > quick.toml <<END
seed = 2026
games = 3
luck = true

[[suite]]
name = "small"

[[suite]]
name = "medium"

[[policy]]
kind = "mdp"

[[policy]]
kind = "expectimax"
END
"$lab" run quick.toml --out run --no-charts --quiet > /dev/null
"$lab" run quick.toml --out grown --games 6 --no-charts --quiet > /dev/null

find run -type f ! -name manifest.json ! -name tallies.json ! -name games.csv -delete
rm -rf "$fixtures"
mkdir "$fixtures"
cp -r quick.toml run "$fixtures"
cp grown/games.csv "$fixtures/grown.csv"
