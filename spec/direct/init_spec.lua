local hubs = require "spec.support.hubs"
local random = require "spec.support.random"
local scratch = require "spec.support.scratch"

--- Drafts a manifest for a.csv, b.csv and so on, saves it in another folder, and builds it.
local function drafted(...)
  local dir <close>, paths = scratch(), {}
  local hub <close> = hubs.open()
  for i, content in ipairs { ... } do
    paths[i] = dir:write(string.char(96 + i) .. ".csv", content)
  end
  local text = hub:init(paths)
  hub:build(dir:write("elsewhere/draft.lua", text))
  local types, checks = {}, {}
  for i, column in ipairs(hub:flow("Fused", { limit = 0 }).columns) do
    types[i] = column.type ~= "conflicts" and column.name .. ":" .. column.type or nil
  end
  for check in text:gsub("\n *%-%-   ", " "):gmatch "%-%- CHECK: ([^\n]*)" do
    checks[#checks + 1] = check
  end
  return {
    text = text,
    key = text:match "match = { (.-) },\n",
    columns = table.concat(types, " "),
    checks = checks,
    report = hub:report "Fused",
  }
end

local function lines(header, count, make)
  local list = { header }
  for i = 1, count do
    list[1 + i] = make(i)
  end
  return table.concat(list, "\n") .. "\n"
end

describe("lm init", function()
  it("finds the key and the pairs of shuffled files from samples", function()
    local function order(i)
      return 1000 + i * 7 % 9001, i * 37 % 1000, i % 28 + 1, ({ "open", "paid", "late" })[i % 3 + 1]
    end
    local draft = drafted(
      lines("id,order,amount,due,status,rush", 6000, function(i)
        return ("%d,SO-%d,%d.50,2026-03-%02d,%s,no"):format(i, order(i))
      end),
      lines("id;Beleg;Betrag;Termin;Stand;gesperrt", 6000, function(i)
        return ("%d;SO-%d;%d,5;%02d.03.2026;%s;no"):format(i, order(6601 - i))
      end)
    )

    assert.equal('"order"', draft.key)
    assert.equal("id:text order:text amount:numeric due:date status:text rush:text gesperrt:text", draft.columns)
    assert.same({ 5400, 0 }, { draft.report.in_all, draft.report.columns[2].conflicts })
    assert.equal(1, #draft.checks)
    assert.matches("^paired by name, but equal in 0 of %d+ rows$", draft.checks[1])
  end)

  it("finds the few rows of a small file in a large one", function()
    local draft = drafted(
      lines("token,owner,note", 20000, function(i)
        return ("K%05d,owner %d,remark number %d"):format(i, i * 3, i)
      end),
      "who,what\nowner 21,K00007\nowner 900,K00300\nowner 45000,K15000\n"
    )

    assert.same({ "token:text owner:text note:text", 3 }, { draft.columns, draft.report.in_all })
  end)

  it("adds parts to a key until it tells rows apart", function()
    local function items(header)
      return lines(header, 60, function(i)
        return ("%d,%d,%d.25"):format(100 + i // 4, i % 4, i)
      end)
    end

    assert.equal('"order_id", "line"', drafted(items "order_id,line,price", items "OrderID,pos,price").key)
  end)

  it("takes a date for a key, however each file writes it", function()
    local draft = drafted("day,sales\n2026-01-13,5\n2026-01-14,6\n", "date,sales\n14/01/2026,6\n13/01/2026,7\n")

    assert.same({ '"day"', "day:date sales:numeric", 2 }, { draft.key, draft.columns, draft.report.in_all })
  end)

  it("types no code or phone number", function()
    local draft = drafted [[
id,article,contact,Phone,zip,tax_id,lot,cell,n
1,00123,+33612345678,555123,7500,12,3E2,612 345 678,5
2,456,+4915112345678,5551234,75001,345,4,698 765 432,12
]]

    assert.equal(
      "id:text article:text contact:text Phone:text zip:text tax_id:text lot:text cell:text n:numeric",
      draft.columns
    )
    assert.same({ '"cell" stays text: its digits may be codes rather than numbers.' }, draft.checks)
  end)

  it("judges a column by all of its cells", function()
    local draft = drafted(lines("id,agent,late_word,late", 5000, function(i)
      return i < 5000 and ("%d,%d,%d,"):format(i, i, i) or "5000,007,none,1.5"
    end))

    assert.equal("id:text agent:text late_word:text late:numeric", draft.columns)
    assert.same({ '"late_word" stays text: 1 cell is no number, such as "none".' }, draft.checks)
  end)

  it("leaves both sides text where one can be read two ways", function()
    local draft = drafted("id,due,amount\n1,2026-02-01,1250\n", 'id,due,amount\n1,01/02/2026,"1,250"\n')

    assert.equal("id:text due:text amount:text", draft.columns)
    assert.equal(
      [[
          -- CHECK: "due" stays text: "01/02/2026" can be read two ways.
          -- hooks.parse_date { column = "due", formats = { "dd/MM/yyyy" } },
          -- hooks.parse_date { column = "due", formats = { "MM/dd/yyyy" } },
          -- CHECK: "amount" stays text: "1,250" can be read two ways.
          -- hooks.parse_number { column = "amount", decimal_separator = "." },
          -- hooks.parse_number { column = "amount", decimal_separator = "," },
]],
      draft.text:match ".*hooks = {\n(.-\n) *},\n"
    )
  end)

  it("does not choose between two columns that fit equally well", function()
    local draft = drafted("id,bill,ship\n1,Lyon,Lyon\n2,Oslo,Oslo\n3,Bern,Bern\n", "id,town\n1,Lyon\n2,Oslo\n3,Bern\n")

    assert.equal("id:text bill:text ship:text town:text", draft.columns)
    assert.same({ 'is it "bill" of a? They are equal in 3 of 3 rows.' }, draft.checks)
  end)

  it("keeps an id as the key although little else agrees", function()
    assert.equal('"id"', drafted("id,city\n1,Lyon\n2,Milano\n3,Oslo\n", "id,city\n1,Lyon\n2,Milan\n3,OSL\n").key)
  end)

  it("leaves out a row of totals, and says so", function()
    local draft = drafted "id,amount\n1.0,2\n2.0,3\nTotal,5\n"

    assert.same({ 'the last row looks like totals, and is left out. Say "keep" if it is data.' }, draft.checks)
    assert.equal("5", tostring(draft.report.totals[1].total))
  end)

  it("reads stored numbers among text as the hook will", function()
    local dir <close> = scratch { ["a.jsonl"] = '{"id": 1, "n": 1.125}\n{"id": 2, "n": "2,5"}\n' }

    assert.equal(
      "n\n1.125\n2.5\n",
      dir:ok "lm init a.jsonl > m.lua && lm build m.lua > log && lm get Fused --columns n -o csv"
    )
  end)

  it("doubts a header that looks like a row", function()
    assert.same({
      'the name "12.5" looks like a value. '
        .. "If there is no header, give the source header = false and columns = { ... }.",
    }, drafted("x,12.5\ny,3\nz,4.25\n").checks)
  end)

  it("says when it has not compared all columns", function()
    local function wide(prefix)
      return lines("id", 60, function(i)
        return prefix .. i
      end):gsub("\n(.)", ",%1") .. "k" .. (",v"):rep(60) .. "\n"
    end

    assert.same(
      { "too many columns differ in name to compare them all by value; more of them may be pairs." },
      drafted(wide "a", wide "b").checks
    )
  end)

  it("marks what is wrong with the key", function()
    for check, files in pairs {
      ["no column looks like a key that the files share; this one matches 0% of the rows."] = { "a\nx\n", "b\ny\n" },
      ['keys such as 1.1 and 1.10 stay apart; "number" makes them one.'] = { "id\n1.1\n1.10\n" },
      ["in b the key is repeated or empty in 1 row of 2."] = { "id\nx\n", "id\nx\nx\n" },
      ['"007" and "7" do not match. If they are one key, add loose = { "case", "zeros" }.'] = {
        "id\n007\n",
        "id\n7\n",
      },
    } do
      local checks = drafted(table.unpack(files)).checks
      assert.equal(check, checks[#checks])
    end
  end)

  it("keeps headers, cells and paths as text", function()
    local header = 'id,end,"a""]] os.exit(9) --","x\nos.exit(9)",back\\,_conflicts,Same,same,\27[2J\n'
    local rows = '1,5,a,1,b,c,d,e,f\n2,6,b,2,c,d,e,f,g\n3,7,c,"\nos.exit(9)",d,e,f,g,h\n'
    local dir <close> =
      scratch { ['it\'s "odd"\n\255/a.csv'] = header .. rows, ["b.csv"] = "id,while,x\n1,a,5\n2,b,6\n3,c,7\n" }
    local text = dir:ok "lm init it*/a.csv b.csv | tee draft.lua"

    assert.is_nil(text:gsub("\n", ""):find "[%c\255]")
    assert.equal(
      'id,end,"a""]] os.exit(9) --","x\nos.exit(9)",back\\,_conflicts_2,Same,same_2,\27[2J,_conflicts\n',
      dir:ok "lm build draft.lua > log && lm get Fused --limit 0 -o csv"
    )
  end)

  it("refuses what a manifest could not read again", function()
    local hub <close> = hubs.open()

    assert.equal(
      "Error 400: stdin can be read only once, and a manifest reads it at every build; save it as a file",
      hubs.refusal(hub.init, hub, { "-" })
    )
  end)

  it("always gives a manifest that builds with every row", function()
    local headers = { "id", "ID", "amount", "due", "ref", "a b", "total" }
    local kinds = {
      { "1", "2", "3", "4" },
      { "1.1", "1.10", "007", "7", "-0" },
      { '"1,250"', "2.5", '"2,5"', "(3)", "1e400", "1e2000" },
      { "01/02/2026", "13/02/2026", "02/13/2026", "2026-02-01", "20260201", "2026-02-01 10:00:00.123456789" },
      { "x", "X", "NULL", "2026-02-01T10:00:00Z" },
    }
    local function draw_file(draw, count)
      local first, pools = draw:integer(1, 4), {}
      for at = 1, draw:integer(2, 4) do
        local kind = draw:pick(kinds)
        pools[at] = { draw:pick(kind), draw:pick(kind), draw:pick(kind) }
      end
      return lines(table.concat(headers, ",", first, first + #pools - 1), count, function()
        local cells = {}
        for at, pool in ipairs(pools) do
          cells[at] = draw:maybe(pool, at == 1 and 0 or 20) or ""
        end
        return table.concat(cells, ",")
      end)
    end
    for seed = 1, 25 do
      local draw, files, rows = random(seed), {}, 0
      for i = 1, draw:integer(1, 3) do
        local count = draw:integer(0, 6)
        rows, files[i] = rows + count, draw_file(draw, count)
      end
      local built, draft = pcall(drafted, table.unpack(files))
      assert(built, ("seed %d: %s\n%s"):format(seed, draft, table.concat(files, "\n")))
      for _, source in ipairs(draft.report.sources) do
        rows = rows - source.rows
      end
      assert.equal(0, rows, "seed " .. seed)
    end
  end)
end)
