"""Files as people save them."""

import gzip
import io
import lzma
from collections import Counter

import polars as pl
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from xlsxwriter import Workbook

from spectralbio import Columns, SpectralBioError
from spectralbio.api.common import OUR_COLUMNS
from spectralbio.readers import content, grids, parquet
from spectralbio.readers.outcomes import read_outcomes
from spectralbio.readers.tables import read_variants
from spectralbio.status import Kind

CLEAN = "gene,variant,note\nDEMO,K2A,café\nDEMO,p.Thr3Pro,\nOTHER,A4*,x\n"
EXPECTED = [("DEMO", "K2A"), ("DEMO", "T3P"), ("OTHER", "stop-gain")]


@pytest.fixture
def read(tmp_path):
    def read_(data, **options):
        (tmp_path / "in").write_bytes(data.encode() if isinstance(data, str) else data)
        return read_variants(tmp_path / "in", Columns(**options), known={"DEMO"})

    return read_


def changes(table):
    return [(c.gene, str(c.edit or c.kind)) for c, *_ in table.changes]


@pytest.mark.parametrize(
    "data",
    [
        *(CLEAN.replace(",", separator) for separator in ",\t;|"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", ",,\n\n,,,,\n"),
        CLEAN.rstrip(),
        CLEAN.replace("gene,variant", "GENE SYMBOL,Protein Change"),
        CLEAN.replace("variant", "what we found"),
        CLEAN.replace("DEMO", '"DEMO"'),
        CLEAN.replace("DEMO", "DEMO\u200b"),
        "Variants\nExported 2024-05-01, by the lab\n\n" + CLEAN,
        "Table S1: R175H and others,,\n" + CLEAN,
        "sep=;\n" + CLEAN.replace(",", ";"),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("cp1252"),
        CLEAN.replace("\n", "\r").encode("macroman"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        gzip.compress(CLEAN.encode(), mtime=0),
        lzma.compress(CLEAN.encode()),
    ],
    ids=repr,
)
def test_a_messy_file_reads_like_the_clean_one(read, data):
    table = read(data)
    assert changes(table) == EXPECTED
    assert table.columns.width == 3
    assert table.columns["note"][0].strip() == "café"


@pytest.mark.parametrize(
    "text",
    [
        "K2A\nT3P\n",
        "my list\nK2A\nT3P",
        "K2A,1\nT3P,0\n",
        "wt,pos,mut\nK,2,A\nThr,3.0,Pro\n",
        "Position;Wild type;Mutant\n2;k;a\n3;t;p\n",
        "variant;score\nK2A;0,5\nT3P;1,5\n",
        "variant score\nK2A 0.5\nT3P 1.5\n",
        "cell line,variant\nT47D,K2A\nT47D,T3P\n",
        "mutant,hgvs_pro\nK2A,p.Lys2Ala\nT3P,p.Thr3Pro\n",
    ],
)
def test_other_layouts(read, text):
    assert changes(read(text)) == [(None, "K2A"), (None, "T3P")]


@given(
    st.text(st.characters(codec="utf-8", exclude_characters="\0\ufeff")),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
@example("TP53,R175H\u200b\nTP53,Arg175→His\n", "utf-8")
@example("# charset=cp1252\ncafé", "utf-8")
def test_unicode_text_is_never_taken_for_another_encoding(text, encoding):
    assert content.decode(text.encode(encoding), "in") == text


@given(st.text("éüµ±€–“ ,K2A\n"))
def test_what_is_not_unicode_is_windows_text(text):
    assert content.decode(f"{text}é".encode("cp1252"), "in") == f"{text}é"


@pytest.mark.parametrize(
    "text",
    [
        '"variant" "x" "y"\n"1" "K2A" 5 7\n"2" "T3P" 6 8\n',
        "pos\twt\tmut\tx\n1\t2\tK\tA\t5\n2\t3\tT\tP\t6\n",
        "variant,x\nK2A,5,a note\nT3P,6,another\n",
        "pos,wt,mut,x\n2,K,A,5,a note\n3,T,P,6,another\n",
        "change,x\nK2A,5,\nT3P,6,\n",
        "variant,T47D,x\nK2A,1,5\nT3P,2,6\n",
        "wt,pos,mut,T47D,x\nK,2,A,1,5\nT,3,P,2,6\n",
    ],
)
def test_titles_stay_over_their_columns(read, text):
    table = read(text)
    assert changes(table) == [(None, "K2A"), (None, "T3P")]
    assert table.columns["x"].to_list() == ["5", "6"]


def test_a_symbol_outranks_a_gene_id(read):
    maf = "Hugo_Symbol\tHGVSp_Short\tGene\nDEMO\tp.K2A\tENSG00000000001\n"
    assert changes(read(maf)) == [("DEMO", "K2A")]


def test_no_row_or_cell_is_lost(read):
    table = read('variant,a,A\nK2A,007,"two\nlines",extra\n,1\noops\n')
    assert table.columns.columns == ["variant", "a", "A_3", "column_4"]
    assert table.columns.row(0) == ("K2A", "007", "two\nlines", "extra")
    assert [kind[:10] for _, kind in changes(table)] == ["K2A", "no variant", "unreadable"]
    assert len(read("K2\nT3P\nA4G\n").changes) == 3


def test_an_unnamed_column_is_the_gene_only_if_it_holds_genes(read):
    assert changes(read("DEMO\tK2A\nOTHER\tT3P\n")) == [("DEMO", "K2A"), ("OTHER", "T3P")]
    assert changes(read("BRCA1\tK2A\nKRAS\tT3P\n")) == [("BRCA1", "K2A"), ("KRAS", "T3P")]
    assert changes(read("S001\tK2A\nS002\tT3P\n")) == [(None, "K2A"), (None, "T3P")]
    assert changes(read("variant,note\nK2A,DEMO\nT3P,seen twice\n")) == [
        (None, "K2A"),
        (None, "T3P"),
    ]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("", "is empty"),
        ("gene,variant\n", "a header but no rows"),
        ("x\ty\nK2A\t5\t7\nT3P\t6\t8\n", "2 titles for 3 columns"),
        ("a,b\n1,2\n", "no column holds variants"),
        ("first,second\nK2A,K9A\n", "hold different variants: choose one with --variant-column"),
        ('variant,note\nK2A,"open\nT3P,x\n', "line 2: a cell opens a quotation mark"),
        ("pos,ref,alt\n5,A,G\n", "hold DNA bases"),
        ("##fileformat=VCFv4.2\n#CHROM\tPOS\tID\n", "a header but no rows"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-9], "damaged gzip"),
        (b"PK\x03\x04 not a workbook", "not a workbook"),
        (b"PAR1 cut short", "damaged Parquet"),
        (bytes(range(256)), "not text"),
        (CLEAN.encode("utf-16")[:-1], "not text"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_a_file_that_cannot_be_read_names_the_cause(read, data, cause):
    with pytest.raises(SpectralBioError, match=cause):
        read(data)


def test_options_settle_ambiguity(read):
    assert changes(read("a,b,g\nK2A,K9A,X\n", variant="B", gene="g")) == [("X", "K9A")]
    assert changes(read("chrom,pos,ref,alt\n1,5,A,G\n", variant="ref,pos,alt")) == [(None, "A5G")]


def test_limits(read, monkeypatch):
    monkeypatch.setattr(grids, "MAX_ROWS", 3)
    monkeypatch.setattr(content, "MAX_ROWS", 3)
    assert changes(read(f"A title\n\n{CLEAN}")) == EXPECTED
    with pytest.raises(SpectralBioError, match="more than 3 rows"):
        read(CLEAN + "DEMO,K2C,\n")
    with pytest.raises(SpectralBioError, match="more than 5,000 columns"):
        read("," * 5000)
    monkeypatch.setattr(content, "MAX_CELLS", 50)
    with pytest.raises(SpectralBioError, match="more than 50 cells"):
        read("," * 51)
    monkeypatch.setattr(content, "MAX_BYTES", 100)
    with pytest.raises(SpectralBioError, match="more than 100 bytes"):
        read(gzip.compress(b"K2A\n" * 1000))


def test_an_endless_line_is_refused(read):
    with pytest.raises(SpectralBioError, match="bytes in one line"):
        read(gzip.compress(b"A" * 41_000_000, 1))


@pytest.mark.parametrize("kind", [pl.String, pl.Categorical])
def test_a_parquet_file_that_inflates_is_refused(read, monkeypatch, kind):
    monkeypatch.setattr(parquet, "MAX_BYTES", 100_000)
    table = pl.DataFrame({"variant": ["K2A"] * 1000, "note": "x" * 1000}).cast({"note": kind})
    table.write_parquet(buffer := io.BytesIO())
    with pytest.raises(SpectralBioError, match="bytes when unpacked"):
        read(buffer.getvalue())


def test_the_content_outranks_the_name(tmp_path):
    (tmp_path / "unzipped.csv.gz").write_text(CLEAN)
    assert changes(read_variants(tmp_path / "unzipped.csv.gz")) == EXPECTED


@pytest.mark.parametrize("note", ['"', '"a" or b', '"5 ft\tx', '"\t"'])
def test_a_stray_quotation_mark_swallows_no_row(read, note):
    width = "\tmore" * note.count("\t")
    last = 'tall"' + width if "ft" in note else note
    table = read(f"variant\tnote{width}\nK2A\t{note}\nT3P\t{last}\n")
    assert changes(table) == [(None, "K2A"), (None, "T3P")]
    assert table.columns["note"][0] == note.split("\t")[0]


def test_workbooks_and_parquet(tmp_path):
    def write(*sheets):
        with Workbook(tmp_path / "in.xlsx") as book:
            book.add_worksheet("Notes").write(0, 0, "Made by the lab")
            book.add_worksheet("Empty")
            for title in sheets:
                sheet = book.add_worksheet(title)
                sheet.write(0, 0, "Supplementary table")
                for number, line in enumerate(CLEAN.splitlines()):
                    sheet.write_row(number + 2, 1, [*line.split(","), 1.25e-14 if number else "p"])
                sheet.merge_range(3, 1, 4, 1, "DEMO")
        return tmp_path / "in.xlsx"

    table = read_variants(write("Data"))
    assert changes(table) == EXPECTED
    assert table.columns["p"][0] == "1.25e-14"
    with pytest.raises(SpectralBioError, match="'One', 'Two': choose with --sheet"):
        read_variants(write("One", "Two"))
    assert changes(read_variants(tmp_path / "in.xlsx", Columns(sheet="Two"))) == EXPECTED
    pl.read_csv(CLEAN.encode()).with_columns(tags=[1, 2]).write_parquet(tmp_path / "in.parquet")
    assert changes(read_variants(tmp_path / "in.parquet")) == EXPECTED


@pytest.mark.parametrize(
    ("name", "rows", "missense"),
    [
        ("clinvar/web_TP53.txt", 393, 393),
        ("clinvar/web_MSH2.txt", 470, 447),
        ("clinvar/web_BRCA1_2021_all_classes.txt", 8890, 4624),
        ("clinvar/variant_summary_30col.txt.gz", 24, 10),
        ("formats/mavedb_TP53_excerpt.csv", 47, 42),
        ("formats/mavedb_00000081-a-1.csv", 1061, 1055),
        ("formats/snpeff_ann.vcf", 20, 20),
        ("formats/vep_csq.vcf", 1999, 431),
        ("dms/SUMO1_HUMAN_Weile_2017.csv", 1700, 1700),
    ],
)
def test_real_files(pinned, name, rows, missense):
    table = read_variants(pinned(name))
    assert len(table.changes) == table.columns.height == rows
    assert sum(any(c.kind is Kind.OK for c in row) for row in table.changes) == missense


@pytest.mark.parametrize(
    ("text", "kind", "expected"),
    [
        ("label\nLP/P\nLB/B\nUS", "labels", [1, 0, None]),
        ("verdict\nPathogenic\nBenign\nConflicting interpretations", "labels", [1, 0, None]),
        ("Pathogenic\nTRUE\nFalse\nNA", "labels", [1, 0, None]),
        ("label\n1.00\n0.00\n-", "labels", [1, 0, None]),
        ("DMS_score\n0.5\n−1e-2\nNA", "measurements", [0.5, -0.01, None]),
        ("growth\n0,5\n-1,25\n3", "measurements", [0.5, -1.25, 3]),
    ],
)
def test_outcomes(text, kind, expected):
    name, *cells = text.split("\n")
    found = read_outcomes(pl.DataFrame({"variant": "K2A", name: cells}), None)
    assert (found.kind, found.values.to_list()) == (kind, expected)


@pytest.mark.parametrize(
    ("columns", "cause"),
    [
        ({"a": ["0.5"], "b": ["0.7"]}, "'a', 'b' could each be"),
        ({"label": ["1"], "fitness": ["0.7"]}, "could each be"),
        ({"label": ["1"], "ClinVar": ["Benign"]}, "could each be"),
        ({"PolyPhen": ["benign"]}, "none of 'PolyPhen'"),
        ({"note": ["x"]}, "none of 'note'"),
        ({"score": ["1,234", "2,500"]}, "decimals or thousands"),
        ({"score": ["0.5", "1.5", "(1.25)"]}, "write a plain number"),
        ({"fitness": ["0.5"], "score": ["0.7"]}, "could each be"),
        (
            {
                "score": ["0.5"],
                "ll_unmasked": ["0.7"],
                "percentile_benign": ["1.5"],
                "status": ["ok"],
            },
            "none of 'status'",
        ),
        ({"class": ["1", "5", "3"]}, "write 1 for pathogenic"),
    ],
)
def test_ambiguous_outcomes(columns, cause):
    with pytest.raises(SpectralBioError, match=cause):
        read_outcomes(pl.DataFrame(columns), None, OUR_COLUMNS)


def test_labels_of_a_real_export(pinned):
    table = read_variants(pinned("clinvar/web_MSH2.txt")).columns
    assert Counter(read_outcomes(table, None).values) == {0: 307, 1: 163}
