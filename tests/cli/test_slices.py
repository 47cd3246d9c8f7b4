from cli.scenes import orchard


def test_a_slicing_is_named_in_any_letter_case(cli, tmp_path):
    files = orchard(tmp_path, 1, ["a"], ["t1.png"])
    lower, upper = (cli.run("eval", *files, "--by", by, "--as", "csv") for by in ("size", "Size"))
    assert upper.stdout == lower.stdout and "large" not in upper.stdout
