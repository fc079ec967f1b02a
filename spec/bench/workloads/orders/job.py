"""Unlike lm, this assumes that no source lists an order twice, and stores nothing."""
import polars as pl
from polars import col


def scan(name, **types):
    return pl.scan_csv(f"{name}.csv", infer_schema=False, schema_overrides=types, null_values="")


def utc(clock):
    return clock.dt.replace_time_zone("Europe/Paris").dt.convert_time_zone("UTC").dt.replace_time_zone(None)


def text(*parts):
    return pl.concat_str(pl.lit(part) if isinstance(part, str) else part for part in parts)


def claim(source, value):
    return text(f'{{"src": "{source}", "value": "', value.str.replace_all('"', r"\"", literal=True), '"}')


def shortest(amount):
    return amount.cast(pl.String).str.strip_chars_end("0").str.strip_chars_end(".")


def clock(time):
    return time.dt.strftime("%F %T+00")


def conflict(name, erp, partner, spell=lambda value: value, differ=None):
    """Only the values that differ are spelled."""
    differ = col(erp) != col(partner) if differ is None else differ
    erp, partner = (spell(pl.when(differ).then(side)) for side in (erp, partner))
    return text(f'"{name}": [', claim("t_erp", erp), ", ", claim("t_partner", partner), "]")


def all_claims(name, column):
    return text(f'"{name}": [', claim("t_products", col(column)).str.join(", "), "]")


money = pl.Decimal(18, 4)
erp = (
    scan("erp", amount=money)
    .with_columns(col("due_at").str.to_datetime("%Y-%m-%d %H:%M:%S", cache=False))
    .with_columns(erp_due=utc(col("due_at")))
)
partner = (
    scan("partner", total=money)
    .with_columns(col("due").str.to_date("%d/%m/%Y"))
    .with_columns(partner_due=utc(col("due").cast(pl.Datetime)))
)
listed, once = scan("products"), col("id").is_unique()
products = pl.concat(
    [
        listed.filter(once).rename({"name": "product", "description": "details"}),
        listed.filter(~once)
        .group_by("id")
        .agg(duplicates=text(all_claims("product", "name"), ", ", all_claims("details", "description"))),
    ],
    how="diagonal",
)
conflicts = [
    conflict("due", "erp_due", "partner_due", clock, col("due_at").dt.date() != col("due")),
    conflict("amount", "amount", "total", shortest),
    conflict("status", "status", "state"),
    conflict("city", "city", "town"),
    "duplicates",
]

(
    erp.join(partner, how="full", left_on="order_no", right_on="ref", coalesce=True)
    .join(products, how="left", left_on="product_id", right_on="id")
    .select(
        "order_no",
        "customer",
        col("erp_due").fill_null(col("partner_due")).alias("due"),
        shortest(col("amount").fill_null(col("total"))),
        col("status").fill_null(col("state")),
        col("city").fill_null(col("town")),
        "product_id",
        "contact",
        "product",
        "details",
        _conflicts=text("{", pl.concat_str(conflicts, separator=", ", ignore_nulls=True), "}"),
    )
    .sort("order_no")
    .sink_csv("out.csv", datetime_format="%FT%TZ", engine="streaming")
)
