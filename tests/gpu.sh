#!/usr/bin/env bash
# The checks that need a GPU, on a finished build with tests.
# Usage: tests/gpu.sh BUILD_FOLDER [suite|sanitizer|decimals]...   (default: all three)
# shellcheck disable=SC2317 # functions that `start` runs look unreachable
set -euo pipefail
build=$(realpath "$1")
shift
cd "$(dirname "$0")/.."
jobs=()

start() {
    "$@" &
    jobs+=($!)
}

finish() {
    local failed=0
    for job in "${jobs[@]}"; do wait "$job" || failed=1; done
    jobs=()
    return $failed
}

# Prints a command's closing lines, or all but the passes if it fails.
quietly() {
    local output
    if output=$("$@" 2>&1); then
        echo "ok: ${*//$build\//}: $(grep -E 'PASSED|SKIPPED.*test\(s\)|SUMMARY|passed' <<<"$output" | xargs)"
    else
        echo "FAILED: $*"
        grep -v -E '\[ +(RUN|OK) +\]' <<<"$output" | tail -n 40
        return 1
    fi
}

# Under a tool the daemon is one process, so that the tool sees its CUDA calls.
api_tests() {
    GRIDLENSD="${1:+env GRIDLENS_RESTART=no $1} $build/gridlensd" \
        "${PYTHON:-python3}" -m pytest -q --tb=short -p no:cacheprovider "${@:2}" ||
        [ $? = 5 ] # no test was chosen
}

suite() {
    for program in "$build"/test_*; do start quietly env GRIDLENS_TEST_MUTATIONS=5000 "$program"; done
    for file in tests/api/test_*.py; do start quietly api_tests "" "$file"; done
    finish
}

sanitizer() {
    # Each process needs a port. The compiler's processes run no CUDA, and are killed when they are not needed.
    local sanitize="compute-sanitizer --error-exitcode 9 --max-connections 100 --target-processes application-only"
    export GRIDLENS_TEST_MUTATIONS=1000 GRIDLENS_TEST_DECIMALS=50000
    # shellcheck disable=SC2086
    for tool in "memcheck --leak-check full" racecheck synccheck; do
        for program in backends mutations decimals; do start quietly $sanitize --tool $tool "$build/test_$program"; done
    done
    # Not the tests that count on the clock, nor launches that the tools would take minutes over.
    local chosen="gpu and not silently and not auto and not huge and not time_limit and not endless"
    for file in tests/api/test_*.py; do
        grep -q -w -E 'backend|gpu' "$file" || continue
        start quietly api_tests "$sanitize --leak-check full" "$file" -k "$chosen"
    done
    for tool in racecheck synccheck; do
        start quietly api_tests "$sanitize --tool $tool" tests/api/test_{sweeps,gather,probe,compare}.py \
            -k "$chosen and not large and not real and not stalls"
    done
    finish
    unset GRIDLENS_TEST_MUTATIONS GRIDLENS_TEST_DECIMALS
}

# 10^8 numbers each way, half of them floats. libc is the slow part, so 16 processes share the work.
decimals() {
    for seed in {1..16}; do
        start quietly env GRIDLENS_TEST_SEED="$seed" GRIDLENS_TEST_DECIMALS=3125000 "$build/test_decimals"
    done
    finish
}

nvidia-smi -L # fails without a GPU, where the tests below would only be skipped
status=0
[ $# -gt 0 ] || set -- suite sanitizer decimals
for part in "$@"; do
    case $part in
    suite) suite || status=1 ;;
    sanitizer) sanitizer || status=1 ;;
    decimals) decimals || status=1 ;;
    *) echo "no such part: $part" >&2 && exit 2 ;;
    esac
done
exit $status
