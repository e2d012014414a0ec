import pytest

from kgmodels.errors import GraphError
from kgmodels_cli.remote.query_files import read_queries


@pytest.mark.parametrize(
    "text",
    [
        "head,relation,tail\nNA,r,\n,r,007\n",
        "\ufeffMy questions\r\n\r\nTail;Why;Relation; Head\r\n?;x;r;NA\r\n;;;\r\n007;;r;?\r\n",
        "head\trelation\ttail\nNA\tr\nhead\trelation\ttail\n\tr\t007",
    ],
)
def test_queries_as_people_save_them(saved, text):
    assert read_queries(saved("q.csv", text)).rows() == [("NA", "r", None), (None, "r", "007")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,r\nb,r\n", "needs a header"),
        ("head,relation,tail\na,r,\na,r,b\n", "line 3: give two"),
        ("head,relation\nParis, Texas,r\n", "line 2: expected 2 fields"),
    ],
)
def test_doubtful_queries_are_refused(saved, text, message):
    with pytest.raises(GraphError, match=message):
        read_queries(saved("q.csv", text))
