local environment = require "spec.support.environment"
local landed = require "spec.support.landed"
local lm = require "lm"
local refusal = require "spec.support.refusal"
local with_postgres = require "spec.support.postgres"

local function land(source, fields)
  fields = fields or {}
  fields.from = lm.postgres(source)
  return landed(fields)
end

describe("lm.postgres", function()
  it(
    "keeps types exactly, whatever the server's settings",
    with_postgres(function(pg)
      local query = [[select 9223372036854775807 as big, 12345678901234567890123456789.0100 as exact,
      0.1::float8 + 0.2 as sum, 1e-7::float4 as tiny, true as yes, date '2026-07-04' as day,
      timestamptz '2026-07-01 14:30:00.25+02' as at, timestamp '2026-07-01 14:30' as local,
      timestamptz '1900-01-01 00:00Z' as old, U&'e\0301' as name, '\x00ff'::bytea as bytes, null::int as none,
      ' a'::char(5) as padded, 'a '::varchar(5) as spaced;]]
      local options = "?options=-cDateStyle%3DGerman%20-cextra_float_digits%3D-3%20-cTimeZone%3DEurope/Paris"
      local result = land({ url = pg.url .. options, query = query }, { zone = "Asia/Tokyo" })
      local found = {}
      for i, column in ipairs(result.columns) do
        found[column] = result.rows[1][i]
      end
      assert.same({
        ["big:bigint"] = "9223372036854775807",
        ["exact:numeric"] = "12345678901234567890123456789.01",
        ["sum:numeric"] = "0.30000000000000004",
        ["tiny:numeric"] = "0.0000001",
        ["yes:boolean"] = "true",
        ["day:date"] = "2026-07-04",
        ["at:timestamp"] = "2026-07-01T12:30:00.250000Z",
        ["local:timestamp"] = "2026-07-01T05:30:00Z",
        ["old:timestamp"] = "1900-01-01T00:00:00Z",
        ["name:text"] = "é",
        ["bytes:text"] = "\\x00ff",
        ["none:bigint"] = false,
        ["padded:text"] = " a",
        ["spaced:text"] = "a ",
      }, found)
    end)
  )

  it(
    "reads a table whatever its name, and an empty one",
    with_postgres(function(pg)
      pg.sql [[create schema "Odd"; create table "Odd"."a""; b.c" as select generate_series(1, 3000) as n;
      create table "Odd".empty (day date)]]
      local result = land { url = pg.url, schema = "Odd", table = 'a"; b.c' }
      assert.same({ 3000, { "3000" } }, { #result.rows, result.rows[3000] })
      assert.same({ "day:date" }, land({ url = pg.url, table = "Odd.empty" }).columns)
    end)
  )

  it(
    "takes a value that no cell can hold for a bad cell",
    with_postgres(function(pg)
      assert.equal(
        'Error 400: query:1: n: "NaN" is not a number such as 1500.25',
        refusal(land, { url = pg.url, query = "select 'NaN'::numeric as n" })
      )
    end)
  )

  it(
    "runs one statement, which only reads and names each column",
    with_postgres(function(pg)
      pg.sql "create table kept as select 1 as n"
      for query, message in pairs {
        ["delete from kept returning n"] = "cannot execute DELETE in a read-only transaction",
        ["commit; delete from kept"] = "cannot insert multiple commands into a prepared statement",
        ["select n, n from kept"] = 'two columns are called "n"; rename one in a query, with AS',
        ["select * from missing"] = 'relation "missing" does not exist',
        ["commit"] = "the query gives no columns; use a SELECT",
      } do
        assert.equal("Error 400: SPEC: postgres: " .. message, refusal(land, { url = pg.url, query = query }))
      end
      assert.equal("1\n", pg.sql "select count(*) from kept")
    end)
  )

  it(
    "fails when the server dies half-way",
    with_postgres(function(pg)
      local query = [[select n, case when n = 5000 then pg_terminate_backend(pg_backend_pid()) end
      from generate_series(1, 9000) as n]]
      assert.equal(
        "Error 500: SPEC: postgres: terminating connection due to administrator command",
        refusal(land, { url = pg.url, query = query })
      )
    end)
  )

  it(
    "gives up on a silent server",
    with_postgres(function(pg)
      assert.equal(
        "Error 500: SPEC: postgres: the server sent nothing for 1 s; to wait longer, raise timeout",
        refusal(land, { url = pg.url, query = "select pg_sleep(3)", timeout = 1 })
      )
    end)
  )

  it(
    "takes the password from the environment, and never shows it",
    with_postgres(function(pg)
      local _env <close> = environment { RIGHT = pg.password, WRONG = "sesame", URL = pg.url }
      local function source(variable)
        local fields = { host = "127.0.0.1", port = pg.port, database = "postgres", user = "guarded" }
        fields.password_env, fields.query = variable, "select current_user"
        return fields
      end
      assert.same({ { "guarded" } }, land(source "RIGHT").rows)
      assert.same({ { "lm" } }, land({ url_env = "URL", query = "select current_user" }).rows)
      assert.equal(
        ('Error 500: SPEC: postgres: connection to server at "127.0.0.1", port %d failed: '):format(pg.port)
          .. 'FATAL:  password authentication failed for user "guarded"',
        refusal(land, source "WRONG")
      )
      assert.equal(
        "Error 400: SPEC: postgres: the environment variable UNSET is not set; set it, or name another in password_env",
        refusal(land, source "UNSET")
      )
    end)
  )

  it("refuses a password in the manifest", function()
    for _, url in ipairs {
      "postgresql://u:sesame@127.0.0.1/db",
      "postgresql://u@127.0.0.1/db?password=sesame",
      "host=127.0.0.1 password=sesame",
    } do
      assert.equal(
        "Error 400: SPEC: postgres.url: holds a password, which would be stored; "
          .. "take it out and name its variable in password_env",
        refusal(land, { url = url, table = "t" })
      )
    end
    assert.equal(
      'Error 400: SPEC: postgres.password: unknown field; did you mean "password_env"?',
      refusal(land, { host = "127.0.0.1", table = "t", password = "sesame" })
    )
    assert.equal(
      "Error 400: SPEC: postgres.password_env: is not the name of an environment variable; "
        .. 'use capitals, digits and _, as in "ERP_SECRET"',
      refusal(land, { host = "127.0.0.1", table = "t", password_env = "sesame" })
    )
  end)
end)
