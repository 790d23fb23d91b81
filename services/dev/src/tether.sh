# Runs its arguments as a program that cannot outlive whoever holds our standard input.
# A line of input names the signal that ends the program; end of input means SIGINT.
# Signalling our own process group, not a process id, can never hit a stranger.
trap : INT QUIT
exec 3<&0
{
    read -r signal <&3
    kill -s "${signal:-INT}" 0
} &
"$@" </dev/null 3<&-
status=$?
kill "$!" 2>/dev/null
wait
exit "$status"
