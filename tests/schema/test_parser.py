# ruff: noqa: E501
import pickle
import re

import pytest
from hypothesis import given

from schemacheck import SchemaError, parse
from schemacheck.schema import parser, tables
from schemacheck.schema.lark_parser import parse_from
from schemacheck.schema.plain_pieces import plain_argument, plain_returns
from tests.fuzz.schemas import check_text, fuzz
from tests.support.project import ROOT
from tests.support.strategies import schemas, seeded


@pytest.mark.parametrize(
    ("written", "printed"),
    [
        ("a :: b . c ( int  k = - 3 )->( int )  # why", "a::b.c(int k=-3) -> int"),
        ("ns.Box :: version() -> int _0", "ns.Box::version() -> int _0"),
        ("g(int k,\n  *, *, int n, *) -> (...)", "g(int k, *, int n) -> ..."),
        ("g(int k=0x1F, float e=1, Scalar s=1E-2, complex c=3) -> ()", "g(int k=31, float e=1.0, Scalar s=0.01, complex c=3.0+0.0j) -> ()"),
        ("g(ScalarType? t=bfloat16, int r=Mean) -> ()", "g(ScalarType? t=15, int r=1) -> ()"),
        ("g(float e=Mean, complex c=long, float[] f=[Mean, 2], float[2] g=Mean, float[] h=Mean) -> ()", None),
        ("g(float? e=Mean, float?[] f=[Mean, 2], float[]? g=[Sum]) -> ()", "g(float? e=1, float?[] f=[1, 2], float[]? g=[Sum]) -> ()"),
        ("g(SymInt[3] k=[2,2,2], int[3] n=[2,2]) -> ()", "g(SymInt[3] k=2, int[3] n=[2, 2]) -> ()"),
        ("g(Dimname d, DeviceIndex i, None n) -> ()", "g(str d, int i, NoneType n) -> ()"),
        ("g(Dict(SymInt, Tensor(q!)) d) -> ((SymInt, Layout))", None),
        ("g(Union(str, float, int, complex) u, Union(None, bool) v) -> ()", "g(Union(Scalar, str) u, bool? v) -> ()"),
        ("g(Union(Tensor(q!), NoneType) u) -> ()", None),
        ("g(ns.Future (q!) f, ns.Dict(r -> r|s) d) -> ()", "g(ns.Future(q!) f, ns.Dict(r -> r|s) d) -> ()"),
        ("g(Dict # by name\n(str, int) d, Future \\\n(t) f) -> ()", "g(Dict(str, int) d, Future(t) f) -> ()"),
        ("g(Future?(t) f, Future!? g, Future(t)? h) -> ()", "g(Future?(t) f, Future?! g, Future(t)? h) -> ()"),
        ("g(Brand.New? b=None, float e=-inf, float n=nan) -> ()", None),
        # What PyTorch prints and cannot read back.
        ("g(Tensor($0! -> ) p, Tensor?($1! -> )[] q) -> ()", "g(Tensor! p, Tensor!?[] q) -> ()"),
        ("g(Tensor($3! -> ) p, Tensor[](!)[] q) -> ()", None),
        ("g(Tensor(*|q) p, Device d=xpu:2) -> ()", 'g(Tensor(q|*) p, Device d="xpu:2") -> ()'),
        ("g(Union(, bool, Scalar) a, Union(TensorScalar) b, Union(int[]Scalar) c) -> ()", "g(Union(Scalar, bool) a, Union(Scalar, Tensor) b, Union(Scalar, int[]) c) -> ()"),
        (r'g(str s="\0)+\/.)\r") -> ()', r'g(str s="\303\251\015") -> ()'),
    ],
)  # fmt: skip
def test_each_spelling_prints_one_way(written, printed):
    assert str(parse(written)) == (printed or written)
    assert parse(str(parse(written))) == parse(written)


@pytest.mark.parametrize(
    ("text", "column", "says"),
    [
        ("g(int k float n) -> ()", 8, "expected ')', ',' or '=', but found 'float'"),
        ("g(int k)", 8, "expected '->', but the schema ends here"),
        ("g(int k,) -> ()", 8, "but found ')'"),
        ("g(..., int k) -> ()", 2, "'...' must come last"),
        ("g(Dict(int) d) -> ()", 2, "expected two types"),
        ("g(int k=2+2) -> ()", 9, "cannot be a sum"),
        ("g(str s='a) -> ()", 8, "closing quote"),
        ("g(str s=\u201ca\u201d) -> ()", 8, "left double quotation mark"),
        (r"g(str s='\q') -> ()", 6, "unknown escape"),
        ("g.default() -> ()", 0, "cannot be named 'default'"),
    ],
)
def test_an_error_has_a_caret_and_what_was_expected(text, column, says):
    with pytest.raises(SchemaError) as caught:
        parse(text)
    problem, line, caret = str(caught.value).split("\n")
    assert says in problem
    assert (line, caret) == (f"  | {text}", f"  | {' ' * column}^")
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


@seeded(300)
@given(schemas())
def test_generated_schemas_parse_the_same_whole_by_pieces_and_printed(text):
    assert check_text(text)


def test_mutated_schemas_parse_or_are_refused():
    assert 300 < fuzz(seed=1, rounds=3000) < 2700


def test_the_short_cut_reads_each_piece_of_a_release_as_the_grammar_does():
    text = (ROOT / "schemas/torch-2.14.1.txt").read_text()
    arguments = set(re.findall(r"(?:\w\(|, )([A-Za-z_][^\s,]*) \w+(=\[[^]]*]|=[^,)]*)?(?=[,)])", text))
    pieces = [(plain_argument, "parameter", f"{type_} _{default}") for type_, default in arguments]
    pieces += [(plain_returns, "returns", returns) for returns in set(re.findall(r"\) -> (.*)", text))]
    plain = [(read(piece), start, piece) for read, start, piece in pieces if read(piece) is not None]
    assert len(plain) > 300
    for value, start, piece in plain:
        assert repr(value) == repr(parse_from(start, piece))


def test_a_whole_release_round_trips():
    lines = [line for line in (ROOT / "schemas/torch-2.14.1.txt").read_text().splitlines() if line[0] != "#"]
    assert [line for line in lines if parse(str(parse(line))) != parse(line)] == []


@pytest.mark.parametrize(
    ("damage", "is_loaded"),
    [
        (lambda path: None, True),
        (lambda path: path.write_bytes(path.read_bytes()[:-200]), False),
        (lambda path: path.write_bytes(path.read_bytes().replace(b"IDENT", b"IDENX")), False),
        (lambda path: path.write_bytes(path.read_bytes()[:-900] + b"\1" + path.read_bytes()[-899:]), False),
        (lambda path: path.write_bytes(pickle.dumps({})), False),
        (lambda path: path.chmod(0o666), False),
    ],
)
def test_only_a_sound_cache_is_loaded(tmp_path, monkeypatch, damage, is_loaded):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    tables.parser.__wrapped__()
    (path,) = (tmp_path / "schemacheck").iterdir()
    damage(path)
    before = path.stat().st_ino
    assert tables.parser.__wrapped__().parse("g(int k=1) -> ()", start="schema") == parse("g(int k=1) -> ()")
    assert (path.stat().st_ino == before) == is_loaded


def test_a_cache_that_cannot_be_written_is_done_without(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "file"))
    assert tables.parser.__wrapped__().parse("g() -> ()", start="schema") == parse("g() -> ()")


@pytest.mark.parametrize(
    "text",
    [
        "f(\n    Tensor (a!) x,int k = 0x1F ,\n\tTensor?y=None\n)-> ( Tensor,Tensor )",
        "f(str a = \"x  = y\", str b =' = ')  ->  Tensor",
        "f(Dict(str, Tensor) a, (int, int)[]? b) -> (((str, (str, int)[]), Tensor) _0)",
    ],
)
def test_a_plain_schema_needs_no_lark_in_any_layout(text, monkeypatch):
    whole = parser.parse_whole(text)
    monkeypatch.setattr(parser, "_run_lark", None)
    assert parser.parse_by_pieces(text) == whole
