#!/bin/sh
# Makes tests/fixtures/first-revision: games of the planning policies, with their luck, as release 0.1.0 plays them.
# Usage: tests/origins/first_revision.sh PATH_OF_THAT_RELEASES_LAB
set -eu
lab=$(realpath "$1")
fixtures=$(realpath "$(dirname "$0")/../fixtures")
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
cd "$scratch"
export LAB_CACHE="$scratch/cache"

cat > suites <<'END'
seed = 2026
games = 2
max_queries = 80

[[suite]]
name = "scattered"
generator = "scatter"
size = [5, 10, 24]
density = 0.2

[[suite]]
name = "open"

[[policy]]
kind = ["learned", "champion"]
END
{ echo 'luck = true'; cat suites; cat <<'END'; } > planners.toml

[[policy]]
kind = "mdp"

[[policy]]
kind = "expectimax"
leaf = ["prices", "learned"]
END

play() {
    "$lab" run "$@" --no-charts --quiet > /dev/null 2>&1
}
play planners.toml --out run
play planners.toml --out sharded/shards/2-of-2 --shard 2/2

rm -rf "$fixtures/first-revision/run" "$fixtures/first-revision/sharded"
find run sharded \( -name '*.json' -o -name games.csv \) -exec cp --parents -t "$fixtures/first-revision" {} +
cp ./*.toml "$fixtures/first-revision"
