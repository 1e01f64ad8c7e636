"""What ./run asks of each system's package manager, which a script stands in for."""

import os

import pytest

# Only gcc is installed, and the managers write down what they are asked.
PROGRAMS = {
    "sudo": 'exec "$@"',
    "dpkg-query": '[ "$4" = gcc ] && echo installed',
    "apt-cache": '[ "$3" = gimp ] && echo "Version: $GIMP"',
    "rpm": '[ "$3" = gcc ]',
    "apt-get": 'echo "apt-get $*" >"$ASKED"; exit $STATUS',
    "dnf": 'echo "dnf $*" >"$ASKED"; exit $STATUS',
    "pacman": '[ "$1" != -T ] || exec test "$2" = gcc; echo "pacman $*" >"$ASKED"; exit $STATUS',
}


@pytest.fixture
def set_up(run, source_dir, tmp_path):
    for name, script in PROGRAMS.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)

    def on(system, gimp="3.2.0", status=0):
        (tmp_path / "os-release").write_text(system)
        (tmp_path / "asked").write_text("")
        script = 'source "$1"; OS_RELEASE=$2; know_system; install_packages "${BUILD_PACKAGES[@]}"'
        done = run(
            ["bash", "-c", script, "bash", source_dir / "run", tmp_path / "os-release"],
            {
                "PATH": f"{tmp_path}:{os.environ['PATH']}",
                "ASKED": str(tmp_path / "asked"),
                "GIMP": gimp,
                "STATUS": str(status),
            },
        )
        return done, (tmp_path / "asked").read_text().split()

    return on


@pytest.mark.parametrize(
    ("system", "gimp", "manager", "package"),
    [
        ("ID=ubuntu\nID_LIKE=debian\n", "2.10.36", "apt-get", "libgimp2.0-dev"),
        ('ID=linuxmint\nID_LIKE="ubuntu"\n', "3.0.4", "apt-get", "libgimp-3.0-dev"),
        ("ID=fedora\n", "", "dnf", "gimp-devel"),
        ("ID=arch\n", "", "pacman", "openblas"),
        ("ID=manjaro\nID_LIKE='arch'\n", "", "pacman", "openblas"),
    ],
)
def test_what_is_missing_is_installed_or_named(set_up, system, gimp, manager, package):
    done, asked = set_up(system, gimp)
    assert done.returncode == 0, done.stdout
    assert asked[0] == manager
    assert package in asked
    assert "gcc" not in asked

    refused, _ = set_up(system, gimp, status=1)
    assert refused.returncode == 1
    named = refused.stdout.rpartition("try again:")[2].split()
    assert package in named
    assert named == asked[-len(named) :]


def test_another_system_is_left_alone(set_up):
    done, asked = set_up("ID=gentoo\n")
    assert (done.returncode, asked) == (0, [])
    assert "docs/installing.md" in done.stdout
