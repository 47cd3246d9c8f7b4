names: ['apple', "pear"]
