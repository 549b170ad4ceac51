#!/usr/bin/env bash
# Tests and measures warpweft on this machine's GPU.
#
# Usage: run.sh [STEP...]     (by default, every step)
#   tests      the test programs and examples; a missing GPU is a failure
#   memcheck   the GPU conformance tests under compute-sanitizer's memcheck
#   racecheck  the same under its racecheck
#   all        `warpweft all`: every workload, checked
#   bench      `warpweft bench`: speed beside the peers, which needs nvcc and a C compiler
set -u
here=$(dirname "$(readlink -f "$0")")
export WARPWEFT_REQUIRE_GPU=1
PATH=$PATH:${CUDA_PATH:-/usr/local/cuda}/bin

step_tests() {
    local program status=0
    shopt -s nullglob
    for program in "$here"/tests/*; do "$program" --quiet || status=1; done
    for program in "$here"/examples/*; do "$program" || status=1; done
    return $status
}

# The tests that are left out take too long here, or make the driver fail on purpose.
sanitize() {
    compute-sanitizer --error-exitcode 1 "$@" \
        "$here/tests/conformance" cuda:: --skip large --skip driver --quiet
}

# Tests of bad input expect errors from the driver's API; those are not faults of memory.
step_memcheck() { sanitize --tool memcheck --report-api-errors no; }
step_racecheck() { sanitize --tool racecheck --report-api-errors no; }
step_all() { "$here/warpweft" all --device cuda; }
step_bench() { "$here/warpweft" bench --device cuda; }

[ $# -gt 0 ] || set -- tests memcheck racecheck all bench
for step in "$@"; do
    if ! declare -F "step_$step" > /dev/null; then
        sed -n '2,/^set /s/^# \?//p' "$0" >&2
        exit 2
    fi
done

cat "$here/warpweft-bundle.txt"
summary=
status=0
for step in "$@"; do
    printf '\n== %s\n' "$step"
    start=$SECONDS
    if "step_$step"; then verdict=passed; else verdict=FAILED status=1; fi
    summary+=$(printf '\n%-10s %s in %d s' "$step" $verdict $((SECONDS - start)))
done
echo "$summary"
exit $status
