"""The installed library, as a program outside the checkout meets it."""

import json
import os
import re
import shutil
import subprocess

import pytest

STRICT = "-Wall -Wextra -Wpedantic -Werror"
COMPILERS = {"c": f"cc -std=c11 {STRICT}", "cpp": f"c++ -std=c++17 {STRICT}"}
PROGRAMS = {
    "evaluate.c": "AP 1.0000, recall 1.000 [0.207, 1.000]\n",
    "stream.cpp": "AP50 0.6634, TP 2, FP 1, FN 1\n",
}


def shell(command, folder, **variables):
    done = subprocess.run(
        command, shell=True, cwd=folder, env=os.environ | variables, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def make(target, root, build, variables):
    # `-o all` takes the build as it is, whatever flags made it.
    shell(f"make -o all BUILD={os.path.relpath(build, root)} {variables} {target}", root)


@pytest.fixture(scope="module")
def prefix(tmp_path_factory, root, build):
    folder = tmp_path_factory.mktemp("prefix")
    make("install", root, build, f"PREFIX={folder}")
    return folder


@pytest.fixture
def project(tmp_path, root, prefix):
    """Runs commands in a folder with the examples and a tiny dataset."""
    for name in PROGRAMS:
        shutil.copy(root / "examples" / name, tmp_path)
    shutil.copytree(root / "examples/cmake", tmp_path / "cmake")
    box = {"image_id": 1, "category_id": 1, "bbox": [10, 10, 20, 20]}
    truth = {
        "images": [{"id": 1}],
        "categories": [{"id": 1, "name": "apple"}],
        "annotations": [box],
    }
    (tmp_path / "truth.json").write_text(json.dumps(truth))
    (tmp_path / "found.json").write_text(json.dumps([box | {"score": 0.9}]))
    places = {"PKG_CONFIG_PATH": f"{prefix}/lib/pkgconfig", "LD_LIBRARY_PATH": f"{prefix}/lib"}
    return lambda command: shell(command, tmp_path, **places)


@pytest.mark.parametrize("static", [False, True])
@pytest.mark.parametrize("source", PROGRAMS)
def test_a_program_builds_with_pkg_config(project, source, static):
    flags = f"{'--static' if static else ''} --cflags --libs fruitmetrics"
    compiler = COMPILERS[source.split(".")[1]]
    project(f"{compiler} {'-static' if static else ''} {source} $(pkg-config {flags}) -o program")
    assert project("./program truth.json found.json") == PROGRAMS[source]
    assert ("[libfruitmetrics.so.1]" in project("readelf -d program")) != static


@pytest.mark.skipif(not shutil.which("cmake"), reason="CMake is not installed")
def test_a_cmake_project_finds_it(project):
    project("cmake -S cmake -B out && cmake --build out")
    assert project("out/evaluate truth.json found.json") == PROGRAMS["evaluate.c"]


@pytest.mark.parametrize("language", COMPILERS)
def test_each_header_compiles_alone(project, prefix, tmp_path, language):
    for header in (prefix / "include/fruitmetrics").iterdir():
        (tmp_path / f"alone_{header.stem}.{language}").write_text(
            f"#include <fruitmetrics/{header.name}>\n"
        )
    assert project(f"{COMPILERS[language]} -I{prefix}/include -fsyntax-only alone_*") == ""


def test_one_header_includes_them_all(prefix):
    folder = prefix / "include/fruitmetrics"
    included = re.findall(r"<fruitmetrics/(.*)>", (folder / "fruitmetrics.h").read_text())
    assert {*included, "fruitmetrics.h"} == {header.name for header in folder.iterdir()}


def test_the_library_exports_what_the_headers_declare(project, prefix):
    text = "".join(header.read_text() for header in (prefix / "include/fruitmetrics").iterdir())
    declared = set(re.findall(r"^FM_API [^(;]*?(\w+)\(", text, re.MULTILINE))
    exported = project(f"nm -D --defined-only -j {prefix}/lib/libfruitmetrics.so").split()
    assert set(exported) == declared

    linkable = project(f"nm -g --defined-only {prefix}/lib/libfruitmetrics.a")
    assert [name for name in re.findall(r" \w (\w+)", linkable) if not name.startswith("fm_")] == []


def test_uninstall_removes_what_was_staged(tmp_path, root, build):
    make("install", root, build, f"DESTDIR={tmp_path} PREFIX=/opt/fm")
    assert "prefix=/opt/fm\n" in (tmp_path / "opt/fm/lib/pkgconfig/fruitmetrics.pc").read_text()
    make("uninstall", root, build, f"DESTDIR={tmp_path} PREFIX=/opt/fm")
    assert [path for path in tmp_path.rglob("*") if not path.is_dir()] == []
