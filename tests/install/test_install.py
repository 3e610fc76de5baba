"""An installed copy and the wheel, in temporary folders and without root. clean_tree.sh goes further."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from daemon import BUILD, ROOT, running

HERE = Path(__file__).parent


def install(prefix, **env):
    subprocess.run(["cmake", "--install", BUILD, "--prefix", prefix], check=True, env=os.environ | env)


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """Moved after it was installed, so that nothing in it can rest on a path."""
    folder = tmp_path_factory.mktemp("installed")
    install(folder / "first")
    yield (folder / "first").rename(folder / "my tools")
    shutil.rmtree(folder)


@pytest.fixture(scope="module")
def server(prefix):
    with running(command=[prefix / "bin/gridlensd"]) as daemon:
        yield daemon


def test_it_runs_the_main_job_checks_kernels_and_serves_the_explorer(prefix):
    subprocess.run([HERE / "use.sh", "gridlensd"], check=True, env={"PATH": f"{prefix}/bin:{os.defpath}"})


def test_it_loads_no_library_from_the_toolkit_or_the_checkout(prefix):
    for program in ["bin/gridlens", "bin/gridlensd", "lib/gridlens/gridlens-compiler"]:
        paths = re.findall(r"=> (.*) \(", subprocess.check_output(["ldd", prefix / program], text=True))
        assert paths and all(path.startswith((f"{prefix}/", "/lib/", "/usr/lib/")) for path in paths), paths
    assert list((prefix / "lib/gridlens/cuda/lib").glob("libnvrtc-builtins.so.*"))


def test_no_program_looks_for_libraries_in_the_folder_that_it_is_started_in(prefix, tmp_path):
    for library in ["libc.so.6", "libseccomp.so.2"]:
        (tmp_path / library).touch()
    compiler = "gridlens-compiler"
    for program in [BUILD / compiler, BUILD / "gridlensd", prefix / "lib/gridlens" / compiler]:
        listed = subprocess.check_output(["ldd", program], cwd=tmp_path, text=True)
        assert "libc.so.6 => /" in listed, program


def test_it_reads_its_own_headers_and_not_the_toolkits(prefix):
    (prefix / "lib/gridlens/cuda/include/marker.h").write_text("#define MARKER 1\n")
    with running(command=[prefix / "bin/gridlensd"]) as server:

        def inspect(header):
            return server.call("/v1/inspect", {"source": f"#include <{header}>\n__global__ void nothing() {{}}"})

        assert inspect("marker.h").status == 200
        assert "nvrtc.h" in inspect("nvrtc.h").problem(422, "compile_error")["detail"]


def test_the_daemons_man_page_has_each_flag_and_no_figure_of_this_machine(prefix):
    page = prefix / "share/man/man1/gridlensd.1"
    shown = subprocess.run(["groff", "-man", "-ww", "-z", page], capture_output=True, text=True, check=True)
    assert shown.stderr == ""
    listed = subprocess.check_output([prefix / "bin/gridlensd", "--help"], text=True)
    flags = re.findall(r"^  (--[a-z-]+)", listed, re.M)
    assert len(flags) > 30 and flags == re.findall(r"^\.TP\n(?:\\fB|\.B )(--[a-z-]+)", unescaped(page), re.M)
    assert "default" not in "".join(re.findall(r"GRIDLENS_(?:THREADS|MAX_HOST_MEMORY).*\n.*", unescaped(page)))


def unescaped(page):
    return page.read_text().replace("\\-", "-")


def test_the_manuals_links_lead_somewhere(prefix):
    pages = list((prefix / "share/doc/gridlens").rglob("*.md"))
    links = [
        page.parent / link
        for page in pages
        for link in re.findall(r"]\(([\w./-]+\.(?:md|png|svg))[#)]", page.read_text())
    ]
    assert links and [link for link in links if not link.exists()] == []


def test_a_staged_unit_names_the_final_path(tmp_path):
    install("/opt/my tools", DESTDIR=str(tmp_path / "stage"))
    unit = (tmp_path / "stage/opt/my tools/lib/systemd/system/gridlens.service").read_text()
    shutil.rmtree(tmp_path / "stage")
    assert '\nExecStart="/opt/my tools/bin/gridlensd"\n' in unit


def test_the_wheel_works_in_a_venv(server, tmp_path):
    source = shutil.copytree(ROOT / "clients/python", tmp_path / "source")
    subprocess.run([sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, source], check=True)
    shutil.rmtree(source)
    subprocess.run([sys.executable, "-m", "venv", "--system-site-packages", tmp_path / "venv"], check=True)
    subprocess.run([tmp_path / "venv/bin/pip", "install", "--no-index", *tmp_path.glob("*.whl")], check=True)
    subprocess.run([tmp_path / "venv/bin/python", HERE / "use.py"], check=True, env={"GRIDLENS_URL": server.url})
