import os
import subprocess
import sys
from pathlib import Path

LOANS = """
bus バス, cat キャット, book ブック, table テーブル, milk ミルク,
desk デスク, test テスト, pen ペン, bed ベッド, cup カップ,
map マップ, net ネット, pet ペット, set セット, top トップ,
tent テント, lamp ランプ, mask マスク, list リスト, pink ピンク,
bank バンク, tank タンク, best ベスト, cost コスト, party パーティー,
chef シェフ, jet ジェット, web ウェブ, coffee コーヒー, truck トラック,
card カード, ice cream アイスクリーム, tennis テニス, piano ピアノ, hotel ホテル,
camera カメラ, salad サラダ, soup スープ, game ゲーム, team チーム"""
EN_JA = [tuple(entry.strip().rsplit(" ", 1)) for entry in LOANS.split(",")]


def write_file(path, text, encoding="utf-8"):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode(encoding))
    return path


def write_pair_list(path, pairs):
    return write_file(
        path,
        "donor\trecipient\n" + "".join(f"{donor}\t{recipient}\n" for donor, recipient in pairs),
    )


def parse_tsv_rows(text):
    """Parse unquoted TSV into dicts, independently of curate's own reader."""
    header, *lines = text.removesuffix("\n").split("\n")
    return [dict(zip(header.split("\t"), line.split("\t"), strict=True)) for line in lines]


def read_tsv_rows(path):
    return parse_tsv_rows(Path(path).read_bytes().decode("utf-8"))


def read_tsv_column(path, name):
    return [row[name] for row in read_tsv_rows(path)]


def run_python(*arguments, **variables):
    command = [sys.executable, *arguments]
    return subprocess.run(command, capture_output=True, env=os.environ | variables, check=False)
