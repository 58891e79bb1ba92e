"""All servers are on loopback, and all registry entries are synthetic or mirrored."""

import gzip
import hashlib
import json
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from helpers import write_file

from curate.datasets.fetch.fetcher import find_language_file
from curate.datasets.fetch.registry import load_registry
from curate.dictionaries import read_dictionary

TEXTS = {"sw": b"Nina kitabu.\r\n", "en": b"I have a book.\r\n"}
FETCH = ("fetch", "news", "--registry", "registry.toml")


def write_registry(base):
    files = ", ".join(
        f'{{ name = "news.{code}", published = "train-{code}.txt", '
        f'sha256 = "{hashlib.sha256(text).hexdigest()}" }}'
        for code, text in TEXTS.items()
    )
    metadata = 'title = "News"\nlicence = "CC-BY-4.0"\ncredit = "Someone"\ngroup = "bitext"'
    write_file("registry.toml", f'[news]\n{metadata}\nbase = "{base}"\nfiles = [{files}]\n')


@pytest.fixture(autouse=True)
def isolated_environment(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("CURATE_MIRROR", raising=False)


@pytest.fixture
def server(curate):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            http_server.requested_paths.append(self.path)
            if (body := http_server.files.get(self.path)) is None:
                self.send_error(404)
                return
            failure = http_server.failures.pop() if http_server.failures else ""
            if failure == "dropped":
                return
            self.send_response(429 if failure == "rate_limited" else 200)
            self.send_header("Retry-After", "0")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            is_truncated = self.path == http_server.truncated_path or failure == "truncated"
            self.wfile.write(body[:5] if is_truncated else body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as http_server:
        http_server.url = f"http://127.0.0.1:{http_server.server_port}"
        http_server.requested_paths, http_server.truncated_path, http_server.failures = [], None, []
        http_server.files = {f"/v1/train-{code}.txt": text for code, text in TEXTS.items()}
        write_registry(f"{http_server.url}/v1")
        threading.Thread(target=http_server.serve_forever, args=[0.01], daemon=True).start()
        yield http_server
        http_server.shutdown()


@pytest.fixture
def offline(curate):
    with socket.socket() as non_listening_socket:
        non_listening_socket.bind(("127.0.0.1", 0))
        write_registry(f"http://127.0.0.1:{non_listening_socket.getsockname()[1]}")
        yield


def read_fetched_files(raw="raw"):
    return {path.suffix[1:]: path.read_bytes() for path in Path(raw, "news").glob("*")}


def test_fetches_files_once_and_records_licence(curate, server):
    curate(*FETCH, "--workdir", "work")
    assert read_fetched_files("work/raw") == TEXTS
    (source,) = json.loads(Path("work/raw/news.manifest.json").read_bytes())["sources"]
    assert (source["licence"], source["credit"]) == ("CC-BY-4.0", "Someone")
    assert "is complete" in curate(*FETCH, "--workdir", "work").err
    assert len(server.requested_paths) == 2


def test_truncated_download_leaves_only_complete_files(curate, server):
    server.truncated_path = "/v1/train-en.txt"
    assert "is truncated" in curate(*FETCH, status=1).err
    assert read_fetched_files() == {"sw": TEXTS["sw"]}
    server.truncated_path = None
    curate(*FETCH)
    assert read_fetched_files() == TEXTS


@pytest.mark.parametrize("failure", ["rate_limited", "dropped", "truncated"])
def test_retries_transient_failure(curate, server, failure):
    server.failures = [failure]
    curate(*FETCH)
    assert read_fetched_files() == TEXTS


def test_partial_fetch_reports_missing_files(curate, server):
    del server.files["/v1/train-en.txt"]
    assert "raw/news/news.en" in curate(*FETCH, "--partial").err
    assert read_fetched_files() == {"sw": TEXTS["sw"]}


def test_a_file_needs_a_checksum_unless_it_changes(curate, server):
    entry = f'[news]\ntitle = "News"\nbase = "{server.url}"\nfiles = [{{ name = "news.sw", %s }}]'
    server.files = {"/sw.gz": gzip.compress(TEXTS["sw"])}
    write_file("registry.toml", entry % 'published = "sw.gz"')
    assert "needs a sha256" in curate(*FETCH, status=1).err
    write_file("registry.toml", entry % 'published = "sw.gz", changes = true')
    curate(*FETCH)
    assert read_fetched_files() == {"sw": TEXTS["sw"]}


def test_rejects_checksum_mismatch(curate, server):
    server.files["/v1/train-sw.txt"] = b"other"
    assert "has changed" in curate(*FETCH, status=1).err
    assert read_fetched_files() == {"en": TEXTS["en"]}


def test_moves_corrupt_file_to_backup(curate, server):
    write_file("raw/news/news.sw", "Nina")
    curate(*FETCH)
    assert read_fetched_files() == TEXTS
    assert Path("raw/news.news.sw.old").read_bytes() == b"Nina"


def test_fetches_from_http_mirror(curate, server, monkeypatch):
    server.files = {
        "/mirror/news/news.sw": TEXTS["sw"],
        "/mirror/bitext/news/news.en.gz": gzip.compress(TEXTS["en"]),
    }
    monkeypatch.setenv("CURATE_MIRROR", f"{server.url}/mirror/")
    curate(*FETCH)
    assert read_fetched_files() == TEXTS
    assert all(path.startswith("/mirror/") for path in server.requested_paths)


def test_fetches_from_directory_mirror(curate, offline):
    write_file("mirror/deep/news.sw", TEXTS["sw"].decode())
    assert "raw/news/news.en" in curate(*FETCH, "--mirror", "mirror", status=1).err
    curate(*FETCH, "--mirror", "mirror", "--language", "swh")
    assert read_fetched_files() == {"sw": TEXTS["sw"]}


def test_accepts_manually_downloaded_files_offline(curate, offline):
    message = curate(*FETCH, status=1).err
    assert "cannot be reached" in message
    assert all(
        f"raw/news/news.{code}\n" in message and f"train-{code}.txt" in message for code in TEXTS
    )
    write_file("raw/train-en.txt", TEXTS["en"].decode())
    Path("raw/news").mkdir()
    Path("raw/news/news.sw.gz").write_bytes(gzip.compress(TEXTS["sw"]))
    curate(*FETCH)
    assert sorted(path.name for path in Path("raw/news").iterdir()) == ["news.en", "news.sw.gz"]


def build_wiktextract_line(word, code):
    return json.dumps({"word": word, "lang_code": code, "senses": []}).encode() + b"\n"


def fetch_wiktextract(curate, server, *codes, status=0):
    languages = (f"--language={code}" for code in codes)
    return curate("fetch", "wiktextract", *languages, "--mirror", server.url, status=status)


def find_wiktextract_file(code):
    return find_language_file(Path("raw/wiktextract"), load_registry()["wiktextract"], code)


def read_wiktextract_headwords(code):
    return [entry.headword for entry in read_dictionary(find_wiktextract_file(code), code).entries]


@pytest.mark.parametrize(
    ("code", "wiktionary_code", "path"),
    [
        ("sw", "sw", "Swahili/kaikki.org-dictionary-Swahili.jsonl"),
        ("hr", "sh", "Serbo-Croatian/kaikki.org-dictionary-SerboCroatian.jsonl.gz"),
        ("grc", "grc", "Ancient%20Greek/kaikki.org-dictionary-AncientGreek.jsonl.gz"),
    ],
)
def test_fetches_wiktextract_by_language_code(curate, server, code, wiktionary_code, path):
    line = build_wiktextract_line("word", wiktionary_code)
    server.files = {f"/dictionary/{path}": gzip.compress(line) if path.endswith(".gz") else line}
    fetch_wiktextract(curate, server, code)
    assert read_wiktextract_headwords(code) == ["word"]
    server.files = {}
    assert "is complete" in fetch_wiktextract(curate, server, code).err


@pytest.mark.parametrize(
    ("suffix", "body"),
    [
        ("", b'{"word": "maji"}\n{"word": "m'),
        ("", b"<html>Log in</html>"),
        (".gz", gzip.compress(b'{"word": "maji"}\n')[:-4]),
    ],
    ids=["truncated line", "web page", "truncated gzip"],
)
def test_rejects_incomplete_wiktextract(curate, server, suffix, body):
    server.files = {f"/dictionary/Swahili/kaikki.org-dictionary-Swahili.jsonl{suffix}": body}
    assert "truncated" in fetch_wiktextract(curate, server, "sw", status=1).err
    assert find_wiktextract_file("sw") is None


def test_extracts_languages_from_one_download_of_all_languages(curate, server):
    path = "/dictionary/raw-wiktextract-data.jsonl.gz"
    lines = build_wiktextract_line("maji", "sw") + build_wiktextract_line("su", "tr")
    server.files = {path: gzip.compress(lines)}
    fetch_wiktextract(curate, server, "sw", "tr")
    assert gzip.decompress(find_wiktextract_file("tr").read_bytes()).count(b"\n") == 1
    assert read_wiktextract_headwords("sw") == ["maji"]
    assert server.requested_paths.count(path) == 1
    assert "no words of 'fi'" in fetch_wiktextract(curate, server, "fi", status=1).err


def test_finds_manually_downloaded_wiktextract(curate):
    line = build_wiktextract_line("maji", "sw").decode()
    write_file("raw/wiktextract/kaikki.org-dictionary-Swahili.jsonl", line)
    assert read_wiktextract_headwords("sw") == ["maji"]


@pytest.mark.parametrize(
    ("code", "member"), [("ps", "pbt"), ("qu", "quy"), ("ff", "fuv"), ("no", "nob")]
)
def test_macrolanguage_selects_its_published_member(code, member):
    ((file,),) = load_registry()["flores"].select_files("flores", [code])
    assert (file.name, file.published[:3]) == (f"flores.{code}", member)


def test_lists_and_validates_data_set_names(curate):
    assert "tsvetkov2015" in curate("fetch").out
    assert "pass --language\n" in curate("fetch", "wiktionary", "--mirror", ".", status=2).err
    assert "did you mean 'ntrex'" in curate("fetch", "ntrx", "--mirror", ".", status=2).err


def test_pinned_checksums_match_data(curate, shared):
    names = {line.split()[0] for line in curate("fetch").out.splitlines()}
    names -= {"wiktionary", "wiktextract", "wikipron", "jmdict", "jmnedict"}
    curate("fetch", *sorted(names), "--mirror", shared)
    curate("gather", "raw/tsvetkov2015/test.en-ro-fr", "--pair", "fr-ro", "-o", "pairs.tsv")
    assert "Apache-2.0" in Path("pairs.tsv.manifest.json").read_text("utf-8")


def test_any_language_of_a_listing_is_fetched(curate, shared):
    codes = [path.suffixes[0][1:] for path in (shared / "bitext" / "ntrex").glob("*.gz")]
    curate(
        "fetch", "ntrex", "flores", *(f"--language={code}" for code in codes), "--mirror", shared
    )
    assert len(list(Path("raw").glob("*/*"))) == 2 * len(codes) == 46
    languages = ("--language=kaz", "--language=sw", "--language=xxx")
    stderr = curate("fetch", "wiktionary", *languages, "--mirror", shared).err
    assert "wiktionary has no files for xxx" in stderr
    assert "another edition is used, as wiktionary.sw.csv" in stderr
    file_names = sorted(path.name for path in Path("raw/wiktionary").iterdir())
    assert file_names == ["wiktionary.kk.tar.gz", "wiktionary.sw.csv"]
    curate("fetch", "wikipron", "--language=ro", "--mirror", shared)
    assert Path("raw/wikipron/ron_latn_broad.tsv").is_file()
