# The kernels' PTX may hold only arithmetic that rounds as the CPU's does. An add or a multiply
# without .rn counts as fused, since the assembler is then free to fuse it.
function refuse(why) {
    print FILENAME ":" FNR ": " why ": " $0
    failed = 1
}

/(fma|mad)\.[a-z.]*f(32|64)/ { refuse("a fused multiply-add") }
/[ \t](add|sub|mul|div|sqrt|rcp)\.[a-z.]*f(32|64)/ && !/\.rn\./ { refuse("not rounded to nearest") }
/\.ftz/ { refuse("flushes subnormals") }
/\.entry fm_(iou|distance)_f(32|64)\(/ { kernels++ }
/st\.global\.(v4\.[fb]32|v2\.[fb]64)/ { wide_stores++ }

END {
    if (kernels != 4 || wide_stores < kernels)
        refuse("expected 4 kernels, each with a 16-byte store")
    exit failed
}
