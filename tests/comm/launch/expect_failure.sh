#!/bin/sh
# expect_failure.sh STATUS MESSAGE quiet|abort COMMAND...
# Passes if COMMAND exits with STATUS after exactly one error line, MESSAGE.
status=$1 message=$2 ending=$3
shift 3
output=$("$@" 2>&1)
actual=$?
echo "$output"
echo "exit status $actual"

[ "$actual" = "$status" ] || exit 1
[ "$(echo "$output" | grep 'modqcd: error')" = "modqcd: error: $message" ] || exit 1
[ "$ending" = abort ] || ! echo "$output" | grep -qi mpi_abort
