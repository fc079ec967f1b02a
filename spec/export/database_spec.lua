local exported = require "spec.support.exported"
local hubs = require "spec.support.hubs"
local lm = require "lm"
local scratch = require "spec.support.scratch"
local sqlite = require "lm.core.sqlite"
local with_postgres = require "spec.support.postgres"

--- An empty database. `db.sql` runs statements, `db.rows` gives a query's one column as a line, and
--- `db.source` declares a table or a query in it.
local function in_sqlite(spec)
  return function()
    local dir <close> = scratch()
    local db = { to = dir:path "d.sqlite", dir = dir }
    function db.sql(statements)
      local database <close> = sqlite.open(db.to, "d", "create")
      database:execute(statements)
    end
    function db.rows(query)
      local database <close>, found = sqlite.open(db.to, "d", "read"), {}
      for i, row in ipairs((database:run(query))) do
        found[i] = select(2, next(row))
      end
      return table.concat(found, " ")
    end
    function db.source(fields)
      fields.path = db.to
      return lm.sqlite(fields)
    end
    spec(db)
  end
end

local function in_postgres(spec)
  return with_postgres(function(pg)
    pg.sql "drop schema if exists exports cascade; create schema exports"
    local db = { to = pg.url .. "?options=-csearch_path%3Dexports", pg = pg }
    function db.sql(statements)
      return pg.sql("set search_path = exports; " .. statements)
    end
    function db.rows(query)
      return (db.sql(query):gsub("\n$", ""):gsub("\n", " "))
    end
    function db.source(fields)
      fields.url = db.to
      return lm.postgres(fields)
    end
    spec(db)
  end)
end

local PAIRS = "select id || n from t order by 1"

local function numbers(rows)
  return exported.hub({ "id", "n" }, rows or { { "a", 1 }, { "b", 2 } })
end

local function export(hub, db, options)
  options.to, options.into = db.to, options.into or "t"
  return hub:export("T", options)
end

--- The message, with DB for the database's address.
local function refusal(...)
  return (hubs.refusal(...):gsub("d%.sqlite", "DB"):gsub("postgresql://127%.0%.0%.1:%d+/postgres", "DB"))
end

for kind, within in pairs { SQLite = in_sqlite, PostgreSQL = in_postgres } do
  local function case(name, spec)
    it(name, within(spec))
  end

  describe("exporting to " .. kind, function()
    case("makes a missing table, whatever its names, with exact values", function(db)
      local hub <close>, name = exported.typed(), 'x"; drop table y'
      assert.equal(3, export(hub, db, { into = name }).rows)
      hub:build(lm.connector { name = "back", from = db.source { table = name } })
      assert.equal(hubs.csv(hub, "T"), hubs.csv(hub, "back"))
    end)

    case("writes one column with its nulls", function(db)
      local hub <close> = numbers { { "\\.", 1 }, { nil, 2 }, { "z", 3 } }
      export(hub, db, { columns = { "id" } })
      assert.equal("\\. null z", db.rows "select coalesce(id, 'null') from t order by 1")
    end)

    case("inserts, upserts and replaces, and keeps what else there is", function(db)
      db.sql [[create table t (id text primary key, n integer, note text not null default 'new');
        create index by_n on t (n); insert into t values ('b', 0, 'old'), ('z', 9, 'old');
        create table other (k text); insert into other values ('kept')]]
      local hub <close> = numbers()
      local all = "select id || n || note from t order by 1"
      assert.equal(
        "Error 409: DB:t exists; pass --force to replace its rows, or --mode insert or --mode upsert to keep them",
        refusal(export, hub, db, {})
      )
      export(hub, db, { mode = "insert", filter = "n<2" })
      assert.equal("a1new b0old z9old", db.rows(all))
      export(hub, db, { mode = "upsert" })
      assert.equal("a1new b2old z9old", db.rows(all))
      export(hub, db, { force = true })
      assert.same({ "a1new b2new", "kept" }, { db.rows(all), db.rows "select k from other" })
      db.sql "drop index by_n"
    end)

    case("upserts by a key that no index has, and refuses one that is null or repeated", function(db)
      db.sql "create table t (id text, n integer); insert into t values ('a', 0)"
      local hub <close> = numbers { { "a", 1 }, { "b", 2 }, { "b", 3 }, { nil, 4 } }
      assert.equal(
        "Error 400: DB:t: upsert needs a key; name its columns",
        refusal(export, hub, db, { mode = "upsert" })
      )
      assert.equal(
        "Error 400: DB:t: a row has a null in its key (id); filter it out, or name another key",
        refusal(export, hub, db, { mode = "upsert", key = "id" })
      )
      assert.equal(
        'Error 400: DB:t: several rows have "b" as their key (id); name a key that tells them apart',
        refusal(export, hub, db, { mode = "upsert", key = "id", limit = 3 })
      )
      export(hub, db, { mode = "upsert", key = "id", limit = 2 })
      assert.equal("a1 b2", db.rows(PAIRS))
    end)

    case("changes nothing when a constraint fails or a column is missing", function(db)
      db.sql [[create table t (id text, n integer constraint small check (n < 2)); insert into t values ('z', 0);
        create table narrow (id text)]]
      local hub <close> = numbers()
      assert.equal(
        kind == "SQLite" and "Error 400: DB: CHECK constraint failed: small"
          or 'Error 400: DB: new row for relation "t" violates check constraint "small"'
            .. "\n  Failing row contains (b, 2).",
        refusal(export, hub, db, { mode = "replace" })
      )
      assert.equal("z0", db.rows(PAIRS))
      assert.equal(
        'Error 400: DB:narrow has no column "n"; add it there, or choose the columns to write',
        refusal(export, hub, db, { mode = "insert", into = "narrow" })
      )
    end)

    case("refuses a value that its column would change", function(db)
      db.sql "create table t (id text, x double precision)"
      local hub <close> = exported.typed()
      local change = kind == "SQLite" and '"12345678901234567890.01"; make it TEXT, or change the value first'
        or "12345678901234567890.01 to 1.2345678901234567e+19; widen it, or round the value first"
      assert.equal(
        "Error 400: DB:t: the column x is double precision, which would change " .. change,
        refusal(export, hub, db, { mode = "insert", columns = { "id", "x" } })
      )
      export(hub, db, { mode = "insert", columns = { "id", "x" }, offset = 1 })
      assert.equal("0.07", db.rows "select x from t where id = 'b'")
    end)

    case("lets no replacement reach the tables that refer to it", function(db)
      db.sql [[create table t (id text primary key, n integer); insert into t values ('z', 0);
        create table child (id text references t on delete cascade); insert into child values ('z')]]
      local hub <close> = numbers()
      assert.equal(
        "Error 409: DB:t: deleting its rows would change child, which refers to them; use the mode upsert",
        refusal(export, hub, db, { mode = "replace" })
      )
    end)

    case("fails a build on a deferred constraint before the store commits", function(db)
      db.sql [[create table parent (id text primary key);
        create table t (id text references parent deferrable initially deferred, n integer)]]
      local hub <close> = hubs.open()
      local declared =
        lm.export { table = exported.table({ "id" }, { { "a" } }), to = db.to, into = "t", mode = "insert" }
      assert.matches("foreign key constraint", refusal(hub.build, hub, declared):lower())
      assert.same({}, { table.unpack(hub:list()) })
    end)

    case("never writes a table that a connector reads, even through a view or a query", function(db)
      db.sql "create table t (id text, n integer); insert into t values ('z', 0); create view v as select * from t"
      for _, fields in ipairs { { table = "t" }, { table = "v" }, { query = "select id from t where n = 0;" } } do
        local hub <close> = numbers()
        hub:build(lm.connector { name = "in", from = db.source(fields) })
        assert.equal(
          "Error 400: cannot export to DB:t: it is an input of connector in; choose another table",
          refusal(export, hub, db, { mode = "insert" })
        )
        assert.equal(2, export(hub, db, { into = "beside", force = true }).rows)
      end
    end)

    case("commits a manifest's exports together, and replaces by default only its own tables", function(db)
      db.sql "create table theirs (id text); insert into theirs values ('z')"
      local function build(rows, second)
        local hub <close>, source = hubs.open(), exported.table({ "id", "n" }, rows)
        hub:build {
          lm.export { table = source, to = db.source { table = "t" } },
          lm.export { table = source, to = db.to, into = second, columns = { "id" } },
        }
      end
      build({ { "a", 1 } }, "u")
      build({ { "b", 2 } }, "u")
      assert.equal(
        'Error 409: DB:theirs exists; set mode to "insert", "upsert" or "replace"',
        refusal(build, { { "c", 3 } }, "theirs")
      )
      assert.same({ "b2", "b", "z" }, { db.rows(PAIRS), db.rows "select id from u", db.rows "select id from theirs" })
    end)

    case("inserts many rows once, however often a transaction builds", function(db)
      local rows = {}
      for i = 1, 3000 do
        rows[i] = { ("x"):rep(1000), i }
      end
      local hub <close> = hubs.open()
      local declared = lm.export { table = exported.table({ "id", "n" }, rows), to = db.to, mode = "insert" }
      hub:transaction(function()
        hub:build(declared)
        hub:build(declared)
      end)
      hub:build(declared)
      assert.equal("3000", db.rows 'select count(*) from "T"')
    end)

    case("inserts the same rows once, wherever a build is cut short", function(db)
      local dir <close> = scratch()
      local hub <close> = hubs.open()
      local source = lm.connector { name = "T", from = lm.csv(dir:path "t.csv") }
      local function build(options)
        return hub:build(lm.export { table = source, to = db.to, into = "t", mode = "insert" }, options).nodes[2]
      end
      dir:write("t.csv", "id,n\na,1\n")
      build()
      assert.same({ "unchanged", 0 }, { build().status, build({ force = true }).rows })
      dir:write("t.csv", "id,n\nb,22\n")
      exported.interrupted(build)
      assert.equal("a1", db.rows(PAIRS))
      assert.equal(1, build().rows)
      dir:write("t.csv", "id,n\nc,333\n")
      exported.interrupted(build, "after")
      assert.same({ 0, "unchanged" }, { build().rows, build().status })
      assert.equal("a1 b22 c333", db.rows(PAIRS))
    end)
  end)
end

describe("a SQLite file", function()
  it(
    "has a table named as the entity is, remade when its columns change",
    in_sqlite(function(db)
      local hub <close> = numbers()
      hub:export("t_t", { to = db.to, columns = { "id" } })
      assert.equal(
        "Error 409: DB exists; pass --force to write the table T in it",
        refusal(hub.export, hub, "T", { to = db.to })
      )
      hub:export("T", { to = db.to, force = true })
      assert.same({ "T", "a1 b2" }, { db.rows "select name from sqlite_schema", db.rows(PAIRS) })
      db.sql "alter table T add column mine"
      hub:export("T", { to = db.to, force = true })
      assert.equal("id n mine", db.rows "select name from pragma_table_info('T')")
    end)
  )

  it(
    "gets all its tables back from a build once it is removed",
    in_sqlite(function(db)
      local hub <close> = numbers()
      local both =
        { lm.export { table = "T", to = db.to, into = "x" }, lm.export { table = "T", to = db.to, into = "y" } }
      hub:build(both)
      os.remove(db.to)
      hub:build(both)
      assert.equal("x y", db.rows "select name from sqlite_schema order by 1")
    end)
  )

  it(
    "takes the place of another kind of file only by force",
    in_sqlite(function(db)
      local hub <close> = numbers()
      db.dir:write("d.sqlite", "something else")
      assert.equal("Error 409: DB exists; pass --force to replace it", refusal(hub.export, hub, "T", { to = db.to }))
      hub:export("T", { to = db.to, force = true })
      assert.same({ "d.sqlite\n", "a1 b2" }, { db.dir:ok "ls -A", db.rows(PAIRS) })
    end)
  )

  it(
    "is not left behind by a failure",
    in_sqlite(function(db)
      local hub <close> = numbers { { "a", 1 }, { "a", 2 } }
      assert.matches("several rows", refusal(export, hub, db, { mode = "upsert", key = "id" }))
      assert.equal("", db.dir:ok "ls -A")
    end)
  )

  it(
    "is never a store",
    in_sqlite(function(db)
      local hub <close> = numbers()
      local other <close> = hubs.open(db.to)
      other:build(exported.table({ "id" }, { { "a" } }))
      assert.equal(
        "Error 400: cannot export to DB: it is the store; choose another path",
        refusal(export, other, db, { mode = "insert" })
      )
      assert.equal(
        "Error 400: cannot export to DB: it is a store of lm; choose another path",
        refusal(export, hub, db, { mode = "insert" })
      )
    end)
  )

  it(
    "does not get text that it would turn into another number",
    in_sqlite(function(db)
      db.sql "create table t (id integer)"
      local hub <close> = exported.typed()
      assert.equal(
        'Error 400: DB:t: the column id is INTEGER, which would change "007"; make it TEXT, or change the value first',
        refusal(export, hub, db, { mode = "insert", columns = { "id" } })
      )
    end)
  )
end)

describe("a PostgreSQL server", function()
  it(
    "names the row, the column and the value of the wrong type",
    in_postgres(function(db)
      db.sql "create table t (id integer, n integer)"
      local hub <close> = numbers { { "1", 1 }, { "b", 2 } }
      assert.equal(
        'Error 400: DB: invalid input syntax for type integer: "b"\n  In row 2, column id: "b"',
        refusal(export, hub, db, { mode = "insert" })
      )
    end)
  )

  it(
    "gets no name that it would cut short",
    in_postgres(function(db)
      local hub <close> = exported.hub({ ("n"):rep(64) }, { { 1 } })
      assert.equal(
        ('Error 400: DB:t: the name "%s" is longer than the 63 bytes that PostgreSQL keeps; use a shorter one'):format(
          ("n"):rep(64)
        ),
        refusal(export, hub, db, {})
      )
    end)
  )

  it(
    "takes its password from a variable, and never from the address",
    in_postgres(function(db)
      db.sql "grant all on schema exports to guarded"
      local dir <close> = require "spec.support.shop"()
      local command = ("lm export Order --to 'postgresql://guarded%%s@127.0.0.1:%d/postgres' --into exports.t"):format(
        db.pg.port
      )
      assert.same({
        "",
        "Error 400: to: holds a password, which would be stored; take it out and name its variable in password_env\n",
        1,
      }, { dir:run(command:format ":hidden") })
      dir:ok(('PW="%s" %s --password-env PW --mode upsert'):format(db.pg.password, command:format ""))
      assert.equal("A10 B200 C30", db.rows "select id || amount from t order by 1")
    end)
  )
end)
