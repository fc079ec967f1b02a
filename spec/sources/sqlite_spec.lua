local landed = require "spec.support.landed"
local lm = require "lm"
local refusal = require "spec.support.refusal"
local scratch = require "spec.support.scratch"
local sqlite = require "lm.core.sqlite"

local function land(statements, source, fields)
  local dir <close> = scratch()
  source.path, fields = dir:path "shop.sqlite", fields or {}
  local database <close> = sqlite.open(source.path, "shop.sqlite", "create")
  database:execute(statements)
  fields.from = lm.sqlite(source)
  return landed(fields)
end

describe("lm.sqlite", function()
  it("keeps declared and stored types", function()
    local result = land(
      [[create table "a ""b" (id integer, price decimal(9, 2), ratio real, ok boolean, day date, at datetime,
          code text, bytes blob, none date);
        insert into "a ""b" values
          (9223372036854775807, 3, 0.1, 1, '2026-07-04', '2026-07-01 12:00:00', '007', x'00ff', null),
          (-1, 4, 1.2345678901234567e22, 0, null, '2026-07-01T12:00:00Z', '', null, null)]],
      { table = 'A "B' },
      { zone = "Europe/Paris" }
    )
    assert.equal(
      "id:bigint price:numeric ratio:numeric ok:boolean day:date at:timestamp code:text bytes:text none:date",
      table.concat(result.columns, " ")
    )
    assert.same({
      { "9223372036854775807", "3", "0.1", "true", "2026-07-04", "2026-07-01T10:00:00Z", "007", "\\x00ff", false },
      { "-1", "4", "12345678901234568000000", "false", false, "2026-07-01T12:00:00Z", false, false, false },
    }, result.rows)
  end)

  it("widens a column whose values break its declaration", function()
    local result = land(
      [[create table t (n integer, m integer, ok boolean, day date, epoch datetime);
        with recursive c(i) as (select 1 union all select i + 1 from c where i < 2000)
          insert into t select i, i, 1, '2026-07-04', i from c;
        insert into t values (0.5, 'n/a', 2, '04/07/2026', 0)]],
      { query = "select * from t; -- all of it" }
    )
    assert.same({ "n:numeric", "m:text", "ok:text", "day:text", "epoch:bigint" }, result.columns)
    assert.same({ "1", "1", "1", "2026-07-04", "1" }, result.rows[1])
    assert.same({ "0.5", "n/a", "2", "04/07/2026", "0" }, result.rows[2001])
  end)

  it("sets aside cells that it cannot hold", function()
    local query = "select 9e999 as n, 'a' as s union all select 1, cast(x'ff' as text) union all select 2, 'b'"
    local result = land("create table t (a)", { query = query }, { on_error = "reject" })
    assert.same({ { "2", "b" } }, result.rows)
    assert.same(
      { "is not a number such as 1500.25", "is not UTF-8" },
      { result.rejects[1].reason, result.rejects[2].reason }
    )
  end)

  it("only reads", function()
    for _, query in ipairs {
      "delete from t returning a",
      "vacuum into 'copy'",
      "attach ':memory:' as m",
      "select 1; select 2",
    } do
      assert.equal(
        "Error 400: shop.sqlite: the query must be one SELECT, with no parameters",
        refusal(land, "create table t (a)", { query = query })
      )
    end
  end)

  it("names what is missing", function()
    assert.equal(
      'Error 400: shop.sqlite has no table "order"; did you mean "orders"?',
      refusal(land, "create table orders (a)", { table = "order" })
    )
    assert.equal(
      "Error 400: shop.sqlite: no such column: b",
      refusal(land, "create table t (a)", { query = 'select "b" from t' })
    )
    assert.equal("Error 400: SPEC: sqlite: has no table or query; give one", refusal(land, "", {}))
    assert.equal(
      "Error 404: SPEC: sqlite: there is no file none.sqlite",
      refusal(landed, { from = lm.sqlite { path = "none.sqlite", table = "t" } })
    )
  end)
end)
