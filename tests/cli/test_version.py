import re


def test_the_command_gives_the_headers_version(cli, root):
    header = (root / "include/fruitmetrics/core.h").read_text()
    version = re.search(r'FM_VERSION "(.*)"', header).group(1)
    assert cli.run("--version").stdout == f"fruitmetrics {version}\n"
