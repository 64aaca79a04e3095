import pathlib
import subprocess

ROOT = pathlib.Path(__file__).parents[2]
COMPILE = ["g++", "-std=c++20", f"-I{ROOT}/include", "-isystem/usr/include/eigen3"]
STRICT = ["-Wall", "-Wextra", "-Wconversion", "-Werror"]


def run(*command, **options):
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def committed(folder):
    """Makes a git repository of a folder, and returns its URL."""
    git = ["git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@example.com"]
    for step in (["init", "-b", "main"], ["add", "."], ["commit", "-m", "Snapshot"]):
        run(*git, *step)
    return folder.as_uri()
