# Sums gcov's listings by folder of lib/, and writes the lines that never ran to the file `missed`.
# A line of a header or a kernel is compiled many times, and counts once.
BEGIN {
    FS = ":"
    save = "sort -t: -k1,1 -k2,2n >" missed
}

$3 == "Source" && $2 == 0 { file = $4 }

file ~ /^lib\// && $1 ~ /[0-9#]/ && $2 > 0 {
    line = file ":" ($2 + 0)
    ran[line] += $1 !~ /#/
    text[line] = substr($0, length($1 $2) + 3)
}

END {
    for (line in ran) {
        split(line, path, "/")
        lines[path[2]]++
        covered[path[2]] += ran[line] > 0
        if (!ran[line])
            print line ":" text[line] | save
    }
    for (folder in lines) {
        printf "%-10s %6d lines %5.1f%%\n", folder, lines[folder], 100 * covered[folder] / lines[folder] | "sort"
        all += lines[folder]
        all_covered += covered[folder]
    }
    close("sort")
    printf "%-10s %6d lines %5.1f%%; the rest are in %s\n", "lib/", all, 100 * all_covered / all, missed
    exit 100 * all_covered < least * all
}
