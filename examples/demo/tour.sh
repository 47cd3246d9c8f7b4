#!/bin/sh
# Usage: tour.sh FOLDER. Shows each command, and runs it on the synthetic orchard there.
set -eu
folder=$1
cd "$folder"

step() {
    printf '\n== %s\n' "$1"
}

show() {
    printf '$ %s\n' "$*"
    "$@"
}

echo "A synthetic orchard is in $folder, with pictures, labels and four simulated models."

step "How good are the three detectors?"
show fruitmetrics eval data.yaml careful eager rough --split val --report report

step "A heatmap model has no boxes, so compare by centres."
show fruitmetrics eval data.yaml careful eager rough heatmaps --split val \
    --match center --sigma 2 --single-class

step "Count the fruit on each tree, from both its sides."
show fruitmetrics count careful --names data.yaml --manifest manifest.csv -o counts.csv >count.txt
sed -n '1p;$p' count.txt

step "Leaves hide fruit, so some trees were counted by hand to correct the rest."
show fruitmetrics yield counts.csv --hand hand.csv --fruit-weight 170 --report harvest

echo
echo "Reports: $folder/report/report.html and $folder/harvest/report.html"
awk -F, 'NR > 1 { total += $2 } END { print "The trees really bear " total " fruit." }' truth.csv
