"""People without a GPU must never notice that the library can use one."""

import os
import subprocess
import sys

import pytest

MATRICES = "image 0\n 1.000 0.000\n 0.000 0.818\nimage 1\n 0.500 0.333 0.000\n"

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="CUDA is for Linux")


def run_example(build, **variables):
    done = subprocess.run(
        [build / "examples" / "iou_batch"],
        env=os.environ | variables,
        capture_output=True,
        text=True,
        check=True,
    )
    assert done.stdout == MATRICES
    return done.stderr


@pytest.fixture
def with_cuda(build):
    return b"\x50\xed\x55\xba" in (build / "obj" / "lib" / "cuda" / "image.o").read_bytes()


def test_the_reason_is_given_when_no_device_can_be_used(build, with_cuda):
    reason = run_example(build, CUDA_VISIBLE_DEVICES="")
    if with_cuda:
        assert "there is no CUDA driver" in reason or "CUDA cannot start" in reason
    else:
        assert "make CUDA=1" in reason


def test_a_driver_is_found_at_run_time(build, with_cuda):
    if not with_cuda:
        pytest.skip("needs CUDA=1")
    standin = str(build / "tests" / "standin")
    assert run_example(build, LD_LIBRARY_PATH=standin, CUDA_VISIBLE_DEVICES="0") == ""
    hidden = run_example(build, LD_LIBRARY_PATH=standin, CUDA_VISIBLE_DEVICES="")
    assert "no device is visible" in hidden


def test_no_cuda_or_cpp_library_is_linked(build):
    linked = subprocess.check_output(["ldd", build / "lib" / "libfruitmetrics.so"], text=True)
    names = [line.split()[0] for line in linked.splitlines()]
    assert any(name.startswith("libc.") for name in names)
    assert not [name for name in names if "cuda" in name or "c++" in name]
