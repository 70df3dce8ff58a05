#!/bin/sh
# Makes tests/fixtures/released-runs: run folders in each state that release 0.1.0 leaves them in.
# Usage: tests/origins/released_runs.sh PATH_OF_THAT_RELEASES_LAB
set -eu
lab=$(realpath "$1")
fixtures=$(realpath "$(dirname "$0")/../fixtures")/released-runs
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
cd "$scratch"
scratch=$(pwd -P)
ln -s "$lab" lab
export LAB_CACHE="$scratch/cache"

cat > plain.toml <<'END'
seed = 7
games = 12
max_queries = 60

[[suite]]
name = "small"

[[suite]]
name = "tiny"
generator = "scatter"
size = 4
density = 0.3
repeats = 2

[[policy]]
kind = "random"

[[policy]]
kind = "fixed"
END
{ echo 'keep_games = false'; cat plain.toml; } > tallies.toml
{ cat plain.toml; printf '\n[[policy]]\nname = "bot"\nkind = "external"\ncommand = ["sh", "bot.sh"]\ntimeout = 100\n'; } > bot.toml
cat > luck.toml <<'END'
luck = true
games = 6
max_queries = 10

[[suite]]
name = "small"

[[policy]]
kind = "random"
END
cat > bot.sh <<'END'
# Plays as `random` does. While the file `hold` is there, the fourth game to start never ends.
read size || exit
if test -e hold && echo >> hold && test "$(wc -l < hold)" -ge 4 && mkdir stuck 2> /dev/null; then cat > /dev/null; exit; fi
{ echo "$size"; exec cat; } | ./lab bot --policy random
END

play() {
    experiment=$1 out=$2
    shift 2
    ./lab run "$experiment.toml" --out "$out" --no-charts --quiet "$@" > /dev/null
}

# Kills the lab once the held game has been waiting for a checkpoint.
kill_while_held() {
    : > hold
    ./lab run bot.toml --out "$1" --no-charts --quiet --threads "$2" &
    until test -e stuck; do sleep 0.1; done
    sleep 5
    kill -9 $!
    wait $! || true
    rm -r hold stuck
}

play plain finished
play tallies tallies-only
play luck luck
play bot bot
play plain sharded/shards/1-of-2 --shard 1/2
play plain sharded/shards/2-of-2 --shard 2/2
./lab merge sharded/shards/2-of-2 --partial --out sharded --no-charts --quiet > /dev/null
kill_while_held killed 2
play plain killed-while-growing
kill_while_held killed-while-growing 1

# The tables are left out, and a bot's folder becomes the one above its run.
rm -rf "$fixtures"
mkdir "$fixtures"
find . -name manifest.json -exec sed -i "s|\"folder\": \"$scratch[^\"]*\"|\"folder\": \"..\"|" {} +
find . \( -name '*.json' -o -name 'games.csv*' -o -name '*.toml' -o -name bot.sh \) -exec cp --parents -t "$fixtures" {} +
