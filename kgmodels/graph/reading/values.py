"""Numbers and dates out of a column of text. What could be read in two ways is not read."""

import polars as pl

from kgmodels.graph.reading.facts import code, normalized

MISSING = ["", "na", "n/a", "#n/a", "nan", "nat", "null", "none", "-", "?", "\\n", "####-##-##"]
MISSING += ["#div/0!", "#value!", "#ref!", "#num!", "#name?", "inf", "infinity"]
SAMPLE = 10_000
DAY = 86_400
SPREADSHEET_DAYS_TO_1970 = 25_569

GROUPED = r"^[+-]?\d{{1,3}}(?:[{}]\d{{3}})+(?:[.,]\d+)?$"
DECIMAL = r"^[+-]?(?:(?:0|\d{{4,}})?{0}\d+|\d+{0}(?:\d\d?|\d{{4,}})|.*{1}\d{{3}}{0}\d+)(?:[eE].*)?$"
MOMENT = (
    r"(?i)^(?<day>.*?)(?:[T ,]+(?<hour>\d\d?):(?<minute>\d\d)(?::(?<second>\d\d(?:\.\d+)?))?"
    r" ?(?<half>[AP]M)? ?(?:Z|UTC|GMT)?(?:(?<sign>[+-])(?<hours>\d\d):?(?<minutes>\d\d)?)?)?$"
)
YEAR_LAST = r"^(\d\d?)[-/.](\d\d?)[-/.](\d{4})$"


def present(texts: pl.Series) -> pl.Series:
    """With nulls for the usual ways to write that there is no value."""
    is_missing = texts.str.to_lowercase().is_in(MISSING)
    return pl.select(pl.when(~is_missing).then(texts)).to_series()


def ungrouped_as(cells: pl.Series, texts: pl.Series) -> pl.Series:
    """A column such as `1.900` is of thousands if its table's other cells are like `1,62`."""
    sample = cells.head(SAMPLE)
    shown = {mark for mark in ".," if sample.str.contains(rf"^-?\d+[{mark}]\d\d?$").any()}
    if len(shown) != 1:
        return texts
    mark = "," if "." in shown else "."
    is_grouped = texts.str.contains(rf"^(-?[1-9]\d{{0,2}}([{mark}]\d{{3}})*|0?)$").all()
    return texts.str.replace_all(mark, "", literal=True) if is_grouped else texts


def numbers(texts: pl.Series) -> pl.Series:
    """Null where a text is no finite number. The column as a whole shows its decimal mark."""
    read = texts.cast(pl.Float64, strict=False)
    if read.null_count() > texts.null_count():
        read = _written_numbers(texts)
    return pl.select(pl.when(read.is_finite()).then(read)).to_series()


def _written_numbers(texts: pl.Series) -> pl.Series:
    def ungrouped(texts: pl.Series, marks: str) -> pl.Series:
        is_grouped = texts.str.contains(GROUPED.format(marks))
        bare = texts.str.replace_all(f"[{marks}]", "")
        return pl.select(pl.when(is_grouped).then(bare).otherwise(texts)).to_series()

    texts = normalized(texts, "NFKC")
    scale = 1 + 99 * texts.str.ends_with("%").cast(pl.Float64)
    texts = ungrouped(texts.str.replace("\u2212", "-").str.replace(r"\s*%$", ""), "\\s'\u2019")
    has_comma = texts.str.contains(DECIMAL.format(",", r"\.")).any()
    has_point = texts.str.contains(DECIMAL.format(r"\.", ",") + r"|,\d{3},").any()
    if has_comma and not has_point:
        texts = ungrouped(texts, ".").str.replace(",", ".")
    elif has_point and not has_comma:
        texts = ungrouped(texts, ",")
    return texts.cast(pl.Float64, strict=False) / scale


def dates(texts: pl.Series) -> pl.Series:
    """Seconds since 1970, or null where a text is no date."""
    distinct, codes = code(texts.fill_null(""))
    # A spreadsheet may group a year's digits as those of any number.
    distinct = normalized(distinct, "NFKC").str.replace(r"^([12])[.,' ](\d{3})$", "$1$2")
    read = distinct.cast(pl.Float64, strict=False)
    are_numbers = read.count() == (distinct != "").sum()
    return (_numbered_dates(read) if are_numbers else _written_dates(distinct)).gather(codes)


def _numbered_dates(read: pl.Series) -> pl.Series:
    """Years, 20140306, a spreadsheet's days or Unix time. Time steps keep their order as that."""
    if read.is_between(1000, 2999).all() or read.is_between(1000_01_01, 2999_12_31).all():
        digits = read.cast(pl.Int64).cast(pl.String)
        written = _written_dates(digits.str.replace(r"^(\d{4})(\d\d)(\d\d)$", "$1-$2-$3"))
        if written.null_count() == read.null_count() and (read % 1 == 0).all():
            return written
    if read.is_between(20_000, 60_000).all():
        return (read - SPREADSHEET_DAYS_TO_1970) * DAY
    read = pl.select(pl.when(read.abs() < 1e20).then(read)).to_series()
    while (read.abs() > 1e11).any():  # Milliseconds, or finer.
        read = read / 1000
    return read


def _written_dates(texts: pl.Series) -> pl.Series:
    parts = texts.str.replace(r"(-##)+$", "").str.extract_groups(MOMENT).struct.unnest()

    def part(name: str) -> pl.Expr:
        return pl.col(name).cast(pl.Float64, strict=False).fill_null(0)

    half = pl.col("half").str.to_uppercase()
    hour = (part("hour") % 12 + (half == "PM") * 12).fill_null(part("hour"))
    zone = (part("hours") * 60 + part("minutes")) * (1 - 2 * pl.col("sign").eq_missing("-"))
    clock = (hour * 60 + part("minute") - zone) * 60 + part("second")
    return parts.select(_days(parts["day"]).cast(pl.Float64) * DAY + clock).to_series()


def _days(texts: pl.Series) -> pl.Series:
    """Since 1970. Each form is respelt as year, month and day."""
    for pattern, spelling in (
        (r"^(\d\d?[-/.]\w+[-/.])([0-6]\d)$", "${1}20$2"),
        (r"^(\d\d?[-/.]\w+[-/.])([7-9]\d)$", "${1}19$2"),
        (r"^(\d{4})$", "$1-1"),
        (r"^(\d{4})[-/](\d\d?)$", "$1-$2-1"),
        (r"^(\d{4})[/.](\d\d?)[/.](\d\d?)$", "$1-$2-$3"),
        (r"^(\d\d?)[-. ]+([A-Za-z]{3})[A-Za-z]*[-., ]+(\d{4})$", "$3-$2-$1"),
        (r"^(?:[A-Za-z]+, )?([A-Za-z]{3})[A-Za-z]*\.? (\d\d?),? (\d{4})$", "$3-$1-$2"),
    ):
        texts = texts.str.replace(pattern, spelling)

    def read(order: str) -> pl.Series:
        spelt = pl.lit(texts).str.replace(YEAR_LAST, order).str.extract(r"^(\d{4}-\w+-\d\d?)$")
        forms = (spelt.str.to_date(form, strict=False) for form in ("%Y-%m-%d", "%Y-%b-%d"))
        return pl.select(pl.coalesce(forms).cast(pl.Int32)).to_series()

    day_first, month_first = read("$3-$2-$1"), read("$3-$1-$2")
    if month_first.null_count() < day_first.null_count():
        return month_first
    if day_first.null_count() < month_first.null_count() or texts.str.contains(r"\d\.").any():
        return day_first
    return pl.select(pl.when(day_first == month_first).then(day_first)).to_series()
