"""What every command shares: help, flags, exit statuses, and the process's surroundings."""

import os
import pty
import re
import shlex
import shutil
import signal
import subprocess
import time

import pytest
from cli.scenes import hit_alarm_and_miss


@pytest.fixture
def files(tmp_path):
    return hit_alarm_and_miss(tmp_path)


def commands(cli):
    listing = cli.run("--help").stdout.split("Commands:\n")[1].split("\n\n")[0]
    return [line.split()[0] for line in listing.splitlines()]


def test_every_command_has_help_with_an_example_that_parses(cli, tmp_path):
    assert commands(cli)[0] == "eval"
    for command in commands(cli):
        text = cli.run(command, "--help").stdout
        assert text == cli.run("help", command).stdout
        assert text.startswith(f"Usage: fruitmetrics {command} ")
        assert "--json" in text
        examples = re.findall(rf"^  fruitmetrics ({command} .*)", text, re.MULTILINE)
        assert examples, command
        for example in examples:  # Their files are not there, which is status 1 and not 2.
            cli.run(*shlex.split(example.split(" >")[0]), status=1, cwd=tmp_path)


def test_no_flag_hides_another_of_its_name(cli):
    for command in commands(cli):
        flags = re.findall(r"^  (?:-\w, )?(--?[\w-]+)", cli.run(command, "-h").stdout, re.MULTILINE)
        assert len(flags) == len(set(flags)), command


def test_the_manual_has_every_flag_and_no_fault(cli):
    manual = cli.run("--manual").stdout
    for command in commands(cli):
        assert f'.SH "fruitmetrics {command} ' in manual
        for flag in re.findall(r"^  (--[\w-]+)", cli.run(command, "-h").stdout, re.MULTILINE):
            assert flag.replace("-", r"\-") in manual
    if shutil.which("groff"):
        done = subprocess.run(
            ["groff", "-man", "-ww", "-z"], input=manual, text=True, capture_output=True
        )
        assert done.stderr == ""


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("", "a command is needed"),
        ("evl", "did you mean eval?"),
        ("--json", "a command must come before --json"),
        ("eval T", "eval needs TRUTH PRED..."),
        ("draw T P", "draw needs -o, --out DIR"),
        ("draw T P P -o out", "is one too many"),
        ("eval T P --treads 2", "did you mean --threads?"),
        ("eval T P --max_dets=5", "no flag --max_dets; did you mean --max-dets?"),
        ("eval T P --confidence 0.5", "did you mean --conf?"),
        ("eval T P -json", "did you mean --json?"),
        ("draw T P -out x", "did you mean --out?"),
        ("eval T P --iou", "--iou needs a value"),
        ("eval T P --iou --json", "--iou needs a value"),
        ("eval T P --json=1", "takes no value"),
        ("eval T P --iou 0,5", "a number, such as 0.5"),
        ("eval T P --conf nan", "a number"),
        ("eval T P --iou 50", "--iou"),
        ("eval T P --threads -1", "a whole number"),
        ("eval T P --max-dets 99999999999", "a smaller number"),
        ("eval T P --match circle", "box|mask|center"),
        ("eval T P --protocol pascal", "voc07"),
        ("eval T P --image-size 640", "640x480"),
        ("eval T P --class-conf apple", "NAME=C"),
        ("eval T P --size-ranges tiny=1", "NAME=LOW:HIGH"),
        ("eval T P --caps 1.5", "--caps"),
        ("eval T P --max-pixels 1Q", "2G"),
        ("eval T P --json --as csv", "different forms"),
        ("eval T P P --model-name a", "once for each PRED"),
    ],
)
def test_wrong_usage_is_named_with_status_2(cli, files, words, message):
    paths = {"T": files[0], "P": files[1]}
    done = cli.run(*(paths.get(word, word) for word in words.split()), status=2)
    assert done.stdout == ""
    assert message in done.stderr
    assert "--help" in done.stderr


def test_flags_go_anywhere_in_either_spelling(cli, files, tmp_path):
    shutil.copy(files[1], tmp_path / "--model.json")
    words = ["eval", "--conf", 0.1, files[0], "--conf=0.7", "--json", "--", "--model.json"]
    assert '"conf": 0.7' in cli.run(*words, cwd=tmp_path).stdout


def test_limits_reach_the_library(cli, files):
    assert "--max-file-bytes" in cli.refusal("eval", *files, "--max-file-bytes", 10)
    assert "--max-nesting" in cli.refusal("eval", *files, "--max-nesting", 1)
    cli.run("eval", *files, "--max-file-bytes", "1k")


def test_a_message_cannot_steer_the_terminal(cli, files):
    message = cli.refusal("eval", files[0], "\x1b[2J\x9b.json")
    assert "\ufffd[2J\ufffd.json" in message


def test_notes_go_to_standard_error_unless_quiet(cli, files):
    assert cli.run("eval", *files).stderr.startswith("note: ")
    assert cli.run("eval", *files, "-q").stderr == ""
    assert cli.json("eval", *files, "-q")["notes"]


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="there is no /dev/full")
@pytest.mark.parametrize("command", ["eval", "--help"])
def test_a_full_disk_is_a_failure(cli, files, command):
    with open("/dev/full", "w") as full:
        words = [cli.path, command, *(files if command == "eval" else [])]
        done = subprocess.run(words, stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 1
    assert "cannot write to standard output" in done.stderr


@pytest.mark.parametrize(("default_signals", "status"), [(True, -signal.SIGPIPE), (False, 1)])
def test_a_closed_pipe_ends_it_silently(cli, files, default_signals, status):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(
        [cli.path, "eval", *files, "-q"],
        stdout=writer,
        stderr=subprocess.PIPE,
        restore_signals=default_signals,
    )
    os.close(writer)
    assert (done.returncode, done.stderr) == (status, b"")


@pytest.fixture
def slow_predictions(tmp_path):
    """A named pipe, which holds the command up for as long as a test likes."""
    os.mkfifo(tmp_path / "slow.json")
    return tmp_path / "slow.json"


def test_an_interruption_ends_it_by_its_signal(cli, files, slow_predictions, tmp_path):
    words = [cli.path, "eval", files[0], slow_predictions, "--report", tmp_path / "out"]
    process = subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    with open(slow_predictions, "w"):
        process.terminate()
    assert process.communicate() == (b"", b"")
    assert process.returncode == -signal.SIGTERM
    assert not (tmp_path / "out").exists()


def test_long_work_shows_a_bar_on_a_terminal_and_clears_it(cli, files, slow_predictions):
    ours, theirs = pty.openpty()
    words = [cli.path, "eval", files[0], slow_predictions]
    process = subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=theirs)
    with open(slow_predictions, "w") as pipe:
        time.sleep(1.1)
        pipe.write(files[1].read_text())
    assert process.wait() == 0
    shown = b""
    while b"note: " not in shown:
        shown += os.read(ours, 4096)
    os.close(ours)
    os.close(theirs)
    assert re.match(rb"(\r\[[#-]+\] +\d+% [\w ]+)+\r +\rnote: ", shown)
