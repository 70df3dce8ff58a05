# A quick outside bot: a built-in policy behind the contest protocol.
exec "${LAB:-lab}" bot --persistent --policy "$1" --set "toll=$2" --set "keep=$3" --set "patience=$4"
