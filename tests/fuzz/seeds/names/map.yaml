nc: 2
names:
  0: apple
  1: &p pear
kpt_shape: [2, 3]
alias: *p
