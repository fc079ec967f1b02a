local hubs = require "spec.support.hubs"
local lm = require "lm"
local refusal = require "spec.support.refusal"

local function lines(rows)
  return hubs.feed("lines", { { code = "text" }, { item = "text" }, { count = "bigint" } }, rows or {
    { code = "B", item = "bolt", count = 2 },
    { code = "A", item = "nut", count = math.maxinteger },
    { item = "pin", count = 1 },
    { code = "A", item = "cap", count = 1 },
  })
end

local function csv(fields, ...)
  local hub <close> = hubs.open()
  fields.name, fields.from = "D", fields.from or lines()
  hub:build { lm.derive(fields), ... }
  return hubs.csv(hub, "D")
end

local function few(row)
  return row.count < 2
end

describe("lm.derive", function()
  it("sums past the largest whole number, and puts the null group last", function()
    local columns = { total = { sum = "count" }, small = { count = few } }
    assert.equal("code,small,total\nA,1,9223372036854775808\nB,0,2\n,1,1\n", csv { by = "code", columns = columns })
  end)

  it("gives distinct keys when there is nothing to compute", function()
    assert.equal("few\nfalse\ntrue\n", csv { by = { few = few } })
  end)

  it("keeps listed columns in order, and shows a group's formulas all its aggregates", function()
    local function label(group)
      return group.code .. group.rows
    end
    local columns = { { label = label }, { rows = { count = true } } }
    assert.equal("code,label,rows\nA,A2,2\nB,B1,1\n", csv { where = "code!=", by = "code", columns = columns })
  end)

  it("joins the list of another table into text", function()
    local listed = lm.derive { name = "L", from = lines(), by = "code", columns = { items = { list = "item" } } }
    local columns = { items = { join = "items", separator = " & " } }
    assert.equal("code,items\nA,nut & cap\nB,bolt\n,pin\n", csv { from = listed, columns = columns })
  end)

  it("appends tables by column name, widening types and filling gaps with nulls", function()
    local more = hubs.feed("more", { { COUNT = "numeric" }, { note = "text" } }, { { COUNT = "0.5", note = "x" } })
    assert.equal("code,item,count,note\n,pin,1,\nA,cap,1,\n,,0.5,x\n", csv { from = { lines(), more }, where = few })
  end)

  it("orders by a formula listed before the first relative value", function()
    local columns = { { few = few }, { place = { rank = true } } }
    local fields = { order = "-few", columns = columns, map = { "item", "place" } }
    assert.equal("item,place\npin,1\ncap,1\nbolt,3\nnut,3\n", csv(fields))
  end)

  it("sums a formula that no row has given a type, also when only validating", function()
    local function count(row)
      return row.count
    end
    local function fields(rows)
      local from = lm.derive { name = "F", from = lines(rows), columns = { n = count } }
      return { name = "D", from = from, columns = { total = { sum = "n" }, rows = { count = true } } }
    end
    assert.equal("rows,total\n0,\n", csv(fields {}))
    local hub <close> = hubs.open()
    hub:build(lines { { count = 3 } })
    hub:validate(lm.derive(fields { { count = 3 } }))
    hub:apply(lm.derive(fields { { count = 3 } }))
    assert.equal("rows,total\n1,3\n", hubs.csv(hub, "D"))
  end)

  it("refuses a key spelled in two ways until `fold` decides", function()
    local from, columns = lines { { code = "1.1" }, { code = "1.10" } }, { rows = { count = true } }
    local message = 'Error 400: SPEC: derive D: one code is spelled in two ways, "1.1" and "1.10"; '
      .. 'say fold = "number" if they are one thing, or fold = "exact" if they are two'
    assert.equal(message, refusal(csv, { from = from, by = "code" }))
    assert.equal(message, refusal(csv, { from = from, partition = "code" }))
    assert.equal("code,rows\n1.1,2\n", csv { from = from, by = "code", fold = "number", columns = columns })
    assert.equal("code,rows\n1.1,1\n1.10,1\n", csv { from = from, by = "code", fold = "exact", columns = columns })
  end)

  it("shows the row on which a function fails", function()
    local function checked(row)
      return nil, not row.code and "has no code" or nil
    end
    assert.equal(
      'Error 400: SPEC: derive D: columns.x: the row { code = nil, item = "pin", count = "1" } '
        .. "is refused by the function at SPEC: has no code",
      refusal(csv, { columns = { x = { sum = checked } } })
    )
  end)

  it("refuses a list that no cell can hold", function()
    local function large()
      return ("x"):rep(17 << 20)
    end
    assert.equal(
      "Error 400: SPEC: derive D: columns.x: a result is longer than 64 MiB; group by more columns",
      refusal(csv, { columns = { x = { list = large } } })
    )
  end)

  it("reports every mistake in its columns at once", function()
    assert.equal(
      [[
Error 400: 5 mistakes
  SPEC: derive D: where: t_lines has no column "itme"; did you mean "item"?
  SPEC: derive D: by: t_lines has no column "cod"; did you mean "code"?
  SPEC: derive D: columns.a: t_lines has no column "cuont"; did you mean "count"?
  SPEC: derive D: columns.b: `avg` needs numbers, and item is text; ]]
        .. [[
type it with lm.hooks.parse_number { column = "item" }
  SPEC: derive D: map: the result has no column "item"; use one of: cod, a, b]],
      refusal(
        csv,
        { where = "itme=x", by = "cod", columns = { a = { sum = "cuont" }, b = { avg = "item" } }, map = { "item" } }
      )
    )
  end)

  local RANK, COUNT = { x = { rank = true } }, { x = { count = true } }
  -- stylua: ignore
  for message, fields in pairs {
    ['.columns.x.summ: unknown field; did you mean "sum"?'] = { columns = { x = { summ = "count" } } },
    [".columns.x.separator: does not go with `min`; use `join`"] = { columns = { x = { min = "a", separator = "" } } },
    ['.columns.x: `rank` needs the rows in an order; add one, as in order = "date"'] = { columns = RANK },
    [".columns.x: `rank` does not go with groups; derive a second table from this one"] = { by = "a", columns = RANK },
    ['.columns.x: "x" is named twice; give each column its own name'] = { by = "X", columns = COUNT },
    [".partition: does not go with groups; use `by` for one row a group"] = { partition = "code", columns = COUNT },
    [".by: is empty, and so is `columns`; give a key or an aggregate"] = { by = {} },
    [' D: order: t_lines has no column "cod"; did you mean "code"?'] = { order = "-cod" },
    [" D: columns.x: item is not a list; to join the values of many rows, group them with `by`"] =
      { columns = { x = { join = "item" } } },
    [" D: from[2]: count is bigint in t_lines and text in t_b; "
      .. "give it one type with a hook, or another name in `map`"] =
      { from = { lines(), hubs.feed("b", { { count = "text" } }, {}) } },
  } do
    it("refuses with derive" .. message, function()
      assert.equal("Error 400: SPEC: derive" .. message, refusal(csv, fields))
    end)
  end
end)
