#!/bin/sh
# Usage: exits.sh STATUS COMMAND...
#
# Fails unless the command exits with this status. Prints what it wrote to standard error.
expected=$1
shift
"$@" 2>&1 >/dev/null
status=$?
[ "$status" = "$expected" ] && exit
echo "expected exit status $expected, got $status" >&2
exit 1
