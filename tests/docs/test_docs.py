"""What the docs show is what happens."""

import json
import os
import re
import subprocess


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.M | re.S)


def run(command, folder, **variables):
    done = subprocess.run(
        command,
        shell=True,
        cwd=folder,
        env=os.environ | variables,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    assert done.returncode == 0, f"{command}\n{done.stdout}"
    return done.stdout


def test_the_tutorial_prints_what_it_shows(root, build, tmp_path):
    setup, *steps = blocks(root / "docs/tutorial.md", "console")
    grow = re.search(r"\$ build/(examples/orchard .*) build/tutorial", setup)[1]
    run(f"{build.resolve()}/{grow} tutorial", tmp_path)

    path = f"{build.resolve()}/bin:{os.environ['PATH']}"
    for step in re.split(r"^\$ ", "".join(steps), flags=re.M)[1:]:
        command, *shown = step.splitlines()
        printed = run(command, tmp_path / "tutorial", PATH=path)
        lines = [line.split() for line in printed.splitlines()]
        assert [line for line in shown if line.split() not in lines] == [], printed
    for page in "report", "harvest":
        assert (tmp_path / "tutorial" / page / "report.html").exists()


def test_the_c_program_scores_two_files(root, build, tmp_path):
    boxes = [{"image_id": 1, "category_id": 1, "bbox": [x, x, 20, 20]} for x in (10, 50)]
    truth = {"images": [{"id": 1}], "categories": [{"id": 1}], "annotations": boxes}
    (tmp_path / "truth.json").write_text(json.dumps(truth))
    (tmp_path / "found.json").write_text(json.dumps([boxes[0] | {"score": 0.9}]))
    (tmp_path / "program.c").write_text(blocks(root / "docs/c.md", "c")[0])

    library = build.resolve() / "lib"
    flags = f"-std=c11 -Wall -Wextra -Werror -I{root}/include -L{library} -Wl,-rpath,{library}"
    assert run(f"cc program.c {flags} -lfruitmetrics && ./a.out", tmp_path) == "AP 0.505\n"


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.M | re.S)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def resolves(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


def test_relative_links_resolve(root):
    links = [
        (page, link)
        for page in [*root.glob("*.md"), *root.glob("docs/**/*.md")]
        for link in re.findall(r"\]\(([^):\s]+)\)", re.sub(r"`[^`\n]*`", "", prose(page)))
    ]
    assert len(links) > 20
    assert [f"{page.name}: {link}" for page, link in links if not resolves(page, link)] == []
