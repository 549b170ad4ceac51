#!/usr/bin/env bash
# Tests and measures warpweft on this machine's GPU.
#
# Usage: run.sh [STEP...]     (by default, every step)
#   tests      the test programs and examples; a missing GPU is a failure
#   memcheck   the GPU conformance tests under compute-sanitizer's memcheck
#   racecheck  the same under its racecheck
#   mpi        the tests with 1 to 4 ranks, if the bundle has them and this machine has mpirun
#   all        `warpweft all`: every workload, checked
#   bench      `warpweft bench`: speed beside the peers, which needs nvcc and a C compiler
set -u
here=$(dirname "$(readlink -f "$0")")
export WARPWEFT_REQUIRE_GPU=1
PATH=$PATH:${CUDA_PATH:-/usr/local/cuda}/bin

summary=()
status=0
shopt -s nullglob

unpacked=$(mktemp -d) || exit 1
trap 'rm -rf "$unpacked"' EXIT
for packed in "$here"/*/*.gz; do
    program=$unpacked${packed#"$here"}
    mkdir -p "${program%/*}" && gzip -dc "$packed" > "${program%.gz}" && chmod +x "${program%.gz}" || exit 1
done

# Runs a command, and notes how it went for the summary.
check() {
    local label=$1 start=$SECONDS verdict=passed
    shift
    printf '\n== %s\n' "$label"
    "$@" || { verdict=FAILED; status=1; }
    summary+=("$(printf '%s %4d s  %s' $verdict $((SECONDS - start)) "$label")")
}

step_tests() {
    local program
    for program in "$unpacked"/conformance/* "$unpacked"/tests/*; do
        check "tests ${program##*/}" "$program" --quiet
    done
    for program in "$here"/examples/*; do
        check "example ${program##*/}" "$program"
    done
}

# The tests that are left out take too long here, or make the driver fail on purpose. Others expect
# errors from the driver's API, such as a refused allocation, and those are not faults of memory.
# The sanitizer loses track of launches from several threads, so the tests run one at a time.
sanitize() {
    local program
    for program in "$unpacked"/conformance/*; do
        check "$1 ${program##*/}" compute-sanitizer --tool "$1" --error-exitcode 1 --report-api-errors no \
            "$program" cuda:: --skip large --skip driver --skip profiled --quiet --test-threads 1
    done
}

step_memcheck() { sanitize memcheck; }
step_racecheck() { sanitize racecheck; }
step_mpi() {
    if [ ! -d "$here/mpi" ]; then
        summary+=("skipped        mpi: the bundle was made without MPI")
    elif ! command -v mpirun > /dev/null; then
        summary+=("skipped        mpi: there is no mpirun")
    else
        check mpi "$unpacked/mpi/distributed" --quiet --test-threads 4
    fi
}
step_all() { check all "$here/warpweft" all --device cuda; }
step_bench() { check bench "$here/warpweft" bench --device cuda; }

[ $# -gt 0 ] || set -- tests memcheck racecheck mpi all bench
for step in "$@"; do
    if ! declare -F "step_$step" > /dev/null; then
        sed -n '2,/^set /s/^# \?//p' "$0" >&2
        exit 2
    fi
done

for step in "$@"; do
    "step_$step"
done
printf '\n== Summary\n'
cat "$here/warpweft-bundle.txt"
printf '%s\n' "${summary[@]}"
exit $status
