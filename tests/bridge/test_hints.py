import sys

import pytest

from pyboot.bridge import hints


@pytest.mark.parametrize(
    ("platform", "shell", "expected"),
    [
        ("win32", "", "$env:R_HOME = 'My R'"),
        ("win32", "/usr/bin/bash", "export R_HOME='My R'"),
        ("darwin", "/bin/zsh", "export R_HOME='My R'"),
        ("linux", "", "export R_HOME='My R'"),
        ("linux", "/bin/tcsh", "setenv R_HOME 'My R'"),
        ("linux", "/usr/bin/pwsh", "$env:R_HOME = 'My R'"),
    ],
)
def test_a_variable_is_set_in_the_user_s_shell(monkeypatch, platform, shell, expected):
    monkeypatch.setattr(sys, "platform", platform)
    monkeypatch.setenv("SHELL", shell)
    assert hints.set_variable("R_HOME", "My R") == expected


@pytest.mark.parametrize("platform", ["win32", "darwin", "linux"])
def test_only_linux_hears_of_its_library_path(monkeypatch, platform):
    monkeypatch.setattr(sys, "platform", platform)
    for hint in (hints.get_r(), hints.find_libraries("/opt/conda/lib/R")):
        assert ("LD_LIBRARY_PATH" in hint) == (platform == "linux")
