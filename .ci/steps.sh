# Runs the steps of a bash script side by side. Source it, call `step` for each step, and then call `finish_steps`.

# Job control gives each step a process group. Without it, bash would also make every step ignore Ctrl-C, and the
# tests that interrupt the lab would fail.
set -m
scratch=$(mktemp -d)
steps=()

stop_steps() {
    for group in $(jobs -pr); do kill -- "-$group" 2>/dev/null || true; done
    wait
    rm -rf "$scratch"
}
trap stop_steps EXIT
trap 'exit 130' INT

# Usage: step NAME [after EARLIER_STEP...] -- COMMAND...
# Starts the command once the earlier steps have passed, and prints its whole output when it ends.
step() {
    local name=$1 needs=() lock
    shift
    [[ $1 != after ]] || shift
    while [[ $1 != -- ]]; do
        needs+=("$1")
        shift
    done
    shift
    steps+=("$name")
    # The step holds this lock until it ends. Later steps wait for the step by taking the lock.
    exec {lock}>"$scratch/$name.lock"
    flock "$lock"
    run_step "$@" </dev/null &
    exec {lock}>&-
}

run_step() {
    local log=$scratch/$name.log need started status
    for need in "${needs[@]}"; do
        flock --shared "$scratch/$need.lock" true
        if [[ ! -e $scratch/$need.passed ]]; then
            print_whole "== $name was skipped, because $need did not pass" /dev/null
            return
        fi
    done
    started=$SECONDS
    # Writing `command || status=$?` would turn `set -e` off inside a command that is a function.
    set +e
    (set -e && "$@") &>"$log" {lock}>&-
    status=$?
    if ((status == 0)); then
        print_whole "== $name passed ($started s to $SECONDS s): $*" "$log"
        touch "$scratch/$name.passed"
    else
        print_whole "== $name FAILED with status $status ($started s to $SECONDS s): $*" "$log"
    fi
}

# Prints a heading and a file, without letting another step's output in between.
print_whole() {
    flock "$scratch" awk 1 <(echo "$1") "$2"
}

# Waits for every step, and fails unless all of them passed.
finish_steps() {
    local name failed=()
    wait
    for name in "${steps[@]}"; do
        [[ -e $scratch/$name.passed ]] || failed+=("$name")
    done
    if ((${#failed[@]} > 0)); then
        echo "== these steps did not pass: ${failed[*]}"
        exit 1
    fi
    echo "== all ${#steps[@]} steps passed in $SECONDS s"
}
